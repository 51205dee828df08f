"""A real light tagger, trained on the sample."""

import zipfile

import pytest

from entities.tagger import LONGEST_TEXT, MODEL_FILE, Tagger
from railqa import InputError, ModelError

CRACK = "主拱圈存在横向裂缝1条，裂缝长度为1.1 m，裂缝宽度为0.12 mm"


@pytest.fixture(scope="module")
def tagger(tagger_folder):
    return Tagger.open(tagger_folder)


def found(tagger, text):
    ((tagged, spans),) = tagger.tag([text])
    assert tagged == text
    return [(text[start:end], kind) for start, end, kind in spans]


def test_a_sentence_is_tagged(tagger):
    assert {("横向", "病害特征"), ("1条", "病害数量"), ("0.12 mm", "测量值")} <= set(found(tagger, CRACK))


@pytest.mark.parametrize("between", ["。", "。 𠮷😀。\n", "，"])
def test_a_long_text_is_tagged_whole(tagger, between):
    assert found(tagger, (CRACK + between) * 60).count(("0.12 mm", "测量值")) == 60


def test_spaces_and_invisible_characters_change_nothing(tagger):
    spaced = found(tagger, "  " + CRACK.replace("裂缝", "裂 缝\u200b"))
    assert [(text.replace("裂 缝", "裂缝"), kind) for text, kind in spaced] == found(tagger, CRACK)


def test_a_text_is_tagged_alike_in_any_company(tagger):
    together = tagger.certainties(["", " ", CRACK * 9, CRACK, "\ud800"])
    assert together[3] == tagger.certainties([CRACK])[0]
    assert [sentence.spans for sentence, _ in together[:2]] == [(), ()]


def test_a_garbled_sentence_is_less_certain(tagger):
    (_, familiar), (_, garbled) = tagger.certainties([CRACK, CRACK[::-1]])
    assert 0 <= garbled < familiar <= 1


def test_a_text_past_the_limit_is_refused(tagger):
    with pytest.raises(InputError, match="分成几段"):
        tagger.tag(["字" * (LONGEST_TEXT + 1)])


def test_a_missing_damaged_or_newer_model_is_named(tagger_folder, tmp_path):
    with pytest.raises(ModelError, match="railqa entities train"):
        Tagger.open(tmp_path)
    whole = MODEL_FILE.path(tagger_folder).read_bytes()
    for damaged in (whole[:-500], whole[:500_000] + bytes(100) + whole[500_100:]):
        MODEL_FILE.path(tmp_path).write_bytes(damaged)
        with pytest.raises(ModelError, match="已损坏"):
            Tagger.open(tmp_path)
    with zipfile.ZipFile(MODEL_FILE.path(tmp_path), "w") as archive:
        archive.writestr("manifest.json", '{"version": 99}')
    with pytest.raises(ModelError, match="升级"):
        Tagger.open(tmp_path)
