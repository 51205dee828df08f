import json
import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "ui.cli"]


def railqa(home, *arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments), "--home", home], capture_output=True, encoding="utf-8", **options
    )


def test_ask_prints_the_answer_the_point_and_the_source_without_paddle(trained_home):
    done = railqa(trained_home, "ask", "道砟上道前要洗吗", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    text = "道砟应采用特级碎石，上道前应经水洗。"
    assert done.stdout.splitlines() == [
        text,
        "",
        "道砟的材质",
        "",
        "出处：《线路规则》第3.2.1条 [ballast]",
    ]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "faiss" in imported
    assert not imported & {"paddle", "gradio", "torch"}


def test_a_part_of_a_point_is_followed_by_the_whole(trained_home):
    answer, whole, _ = railqa(trained_home, "ask", "动车上能抽烟吗").stdout.split("\n\n")
    assert ("风筝" in answer, "风筝" in whole) == (False, True)


def test_a_refusal_names_no_source(trained_home):
    assert railqa(trained_home, "ask", "今天中午吃什么").stdout == "资料里没有这个问题的答案。\n"


def test_jsonl_replies_line_by_line_and_survives_bad_requests(trained_home):
    bad = [
        b"{",
        b"[]",
        b"",
        b"\xff\xfe\x00",
        b'{"question": 5}',
        b'{"question": ""}',
        b"[" * 200_000,
        b'{"audio": "none.wav"}',
    ]
    bad.append(b'{"question": "a", "conversation": []}')
    command = [*COMMAND, "ask", "--jsonl", "--home", trained_home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        first = send(json.dumps({"question": "WJ-7扣件螺栓扭矩多少", "conversation": "a"}).encode())
        assert [send(line)["status"] for line in bad] == ["error"] * len(bad)
        second = send(json.dumps({"question": "WJ-8呢", "conversation": "a"}, ensure_ascii=False).encode())
    assert (first["status"], first["heard"], len(first["matches"])) == ("answered", None, 10)
    assert {"id", "score", "document", "clause", "text"} <= set(first["matches"][0])
    assert (first["matches"][0]["id"], second["matches"][0]["id"]) == ("clip-7", "clip-8")


def test_train_with_questions_then_eval(untrained, tmp_path):
    files = [tmp_path / "one.csv", tmp_path / "two.csv"]
    files[0].write_text("question,ids\n车趴窝了咋整,crossing\n", encoding="utf-8")
    files[1].write_text("question,ids,kind\n小白龙得洗吗,ballast,[b]俗称\n", encoding="utf-8")
    home = untrained.store.home
    assert "已启用新模型" in railqa(home, "train", "--questions", *files).stdout
    assert json.loads(railqa(home, "eval", files[0], "--json").stdout)["hit@1"] == 1
    shown = railqa(home, "eval", files[1])
    assert "[b]俗称" in shown.stdout
    assert "成绩会偏高" in shown.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", "轨距"], "知识库是空的"),
        (["ask", ""], "问题是空的"),
        (["ask"], "请写成"),
        (["train", "--recipe", "x"], "paper"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(tmp_path, arguments, message):
    done = railqa(tmp_path, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
