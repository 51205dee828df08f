import pytest

from speech.commands import spoken_command


@pytest.mark.parametrize(
    ("heard", "command"),
    [
        ("读全文。", "whole"),
        ("赌钱温", "whole"),
        ("请念一下原文", "whole"),
        ("在说一边", "repeat"),
        ("推出！", "leave"),
        ("在线", None),
        ("轨距", None),
        ("退出运行的条件", None),
        ("CTCS", None),
        ("", None),
    ],
)
def test_commands_are_known_by_sound_and_questions_are_not_taken_for_them(heard, command):
    assert spoken_command(heard) == command
