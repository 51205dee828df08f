from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pytest

from common.errors import Conflict, InputError, ModelError
from entities.annotation import intake, retraining
from entities.annotation.split import part_of
from entities.annotation.statistics import statistics
from entities.corpus import read_corpus, write_corpus
from entities.presets import SAMPLE
from entities.spans import Sentence, Span
from entities.tagger import MODEL_FILE, Tagger
from knowledge_base import file_parts
from knowledge_base.backup import backup, restore
from railqa import RailQA, Settings

LABELLED = read_corpus(SAMPLE / "train.jsonl")
MEMBER, DEFECT = 0, 1
on_sqlite = pytest.mark.parametrize("database_url", [""], ids=["sqlite"])


@pytest.fixture
def railqa(tmp_path, database_url):
    settings = Settings(teacher="none", entity_backbone=str(tmp_path), database_url=database_url)
    with RailQA.open(tmp_path / "home", settings) as opened:
        yield opened


@pytest.fixture
def bench(railqa):
    return railqa.workbench


@pytest.fixture
def corpus(bench):
    return bench.corpora.create("桥检", ["桥梁构件", "病害"]).id


@pytest.fixture
def settle(railqa):
    def wait():
        for kind in ("tagger", "prelabel"):
            assert not (job := railqa.jobs.latest(kind)) or job.wait(120)

    return wait


@pytest.fixture
def paste(bench, corpus, settle):
    def add(text):
        bench.add_text(corpus, text)
        settle()
        return bench.sentences.find(corpus).items

    return add


@pytest.fixture
def confirm(bench, corpus, tmp_path):
    def import_(sentences):
        write_corpus(tmp_path / "标注.jsonl", sentences, "jsonl")
        return bench.import_corpus(corpus, tmp_path / "标注.jsonl")

    return import_


@pytest.fixture
def trainer(tagger_folder, monkeypatch):
    """Hands over a real model at once. One that `is_bad` gives every type another's name."""
    control = SimpleNamespace(calls=[], is_bad=False, before=lambda progress: None)

    def train(sentences, folder, recipe, *, validation, progress, **others):
        control.calls.append(SimpleNamespace(train=sentences, validation=validation, recipe=recipe, **others))
        control.before(progress)
        manifest, parts = MODEL_FILE.load(tagger_folder)
        if control.is_bad:
            manifest["types"] = manifest["types"][1:] + manifest["types"][:1]
        MODEL_FILE.save(folder, manifest, parts)

    monkeypatch.setattr(retraining, "train_tagger", train)
    monkeypatch.setattr(file_parts, "PART_BYTES", 500_000)
    return control


def outcomes(bench, corpus):
    return [training.outcome for training in bench.retraining.history.of(corpus)]


def test_without_a_model_the_lexicon_and_confirmed_terms_prelabel(bench, corpus, paste, settle, tmp_path):
    first, second = paste("𠮷支座锈蚀。\r\n垫石锈蚀；𠮷支座锈蚀。")
    assert (first.text, first.labels, first.certainty) == ("𠮷支座锈蚀。", (), None)
    (tmp_path / "词表.csv").write_text("术语,类型\n支座,桥梁构件\n垫石,部位\n", "utf-8")
    bench.set_lexicon(corpus, tmp_path / "词表.csv")
    settle()
    assert bench.sentences.get(corpus, first.id).labels == ((1, 3, MEMBER),)
    saved = bench.save(corpus, first.id, 0, "confirmed", [(3, 5, DEFECT), (0, 3, MEMBER)])
    assert (saved.labels, saved.suggested) == (((0, 3, MEMBER), (3, 5, DEFECT)), ((1, 3, MEMBER),))
    assert bench.open(corpus, second.id).labels == ((0, 2, 2), (2, 4, DEFECT))
    assert bench.confirmed(corpus) == [Sentence(first.text, (Span(0, 3, "桥梁构件"), Span(3, 5, "病害")))]


def test_of_two_saves_of_one_version_only_one_is_taken(bench, corpus, paste):
    (item,) = paste("支座锈蚀")

    def save(end):
        try:
            return bench.save(corpus, item.id, item.version, "waiting", [(0, end, MEMBER)])
        except Conflict:
            return None

    with ThreadPoolExecutor(4) as pool:
        (taken,) = filter(None, pool.map(save, (1, 2, 3, 4)))
    assert bench.sentences.get(corpus, item.id) == taken


@on_sqlite
@pytest.mark.parametrize(
    ("labels", "message"),
    [([(0, 5, 0)], "超出范围"), ([(0, 2, 0), (1, 3, 1)], "重叠"), ([(0, 2, -1)], "类型"), (None, "全部标注")],
)
def test_bad_labels_are_refused(bench, corpus, paste, labels, message):
    (item,) = paste("𠮷座锈蚀")
    with pytest.raises(InputError, match=message):
        bench.save(corpus, item.id, 0, "confirmed", labels)
    assert bench.sentences.get(corpus, item.id) == item


def test_sentences_are_found_by_state_words_and_type(bench, corpus, paste):
    first, second, third, fourth = paste("支座锈蚀。垫石开裂。栏杆锈蚀50%。第 1 页")
    bench.save(corpus, first.id, 0, "confirmed", [(2, 4, DEFECT)])
    bench.save(corpus, second.id, 0, "confirmed", [(0, 2, MEMBER)])
    bench.save(corpus, fourth.id, 0, "deleted", None)
    bench.open(corpus, third.id, "wang")

    def found(*query, **more):
        return [item.id for item in bench.sentences.find(corpus, *query, **more).items]

    assert found("confirmed") == [second.id, first.id]
    assert found("confirmed", offset=1) == found("confirmed", "蚀 支座") == [first.id]
    assert found("confirmed", code=DEFECT) == [first.id]
    assert (found(code=DEFECT), found(code=MEMBER)) == ([third.id], [])
    assert (found("waiting", "%"), found("confirmed", "%")) == ([third.id], [])
    assert [bench.sentences.find(corpus, holder=name).busy for name in ("wang", "li")] == [[], [third.id]]
    bench.open(corpus, first.id, "wang")
    assert bench.sentences.find(corpus, holder="li").busy == []
    assert bench.add_text(corpus, "第 1 页").repeated == 1
    assert bench.corpora.counts(corpus) == Counter(confirmed=2, waiting=1, deleted=1)
    with pytest.raises(InputError, match="没有编号"):
        bench.save(bench.corpora.create("另一个").id, first.id, 1, "deleted", None)


def test_a_type_is_renamed_everywhere_and_removed_only_when_unused(bench, corpus, paste):
    (item,) = paste("支座锈蚀")
    bench.save(corpus, item.id, 0, "confirmed", [(0, 2, MEMBER), (2, 4, DEFECT)])
    with pytest.raises(InputError, match="已经有"):
        bench.corpora.change_type(corpus, MEMBER, "病害", "#000000")
    with pytest.raises(InputError, match="颜色"):
        bench.corpora.change_type(corpus, MEMBER, "构件", "red")
    bench.corpora.change_type(corpus, MEMBER, " 构件 ", "#000000")
    assert bench.confirmed(corpus)[0].spans[0].type == "构件"
    with pytest.raises(InputError, match="还有 1 处"):
        bench.corpora.remove_type(corpus, MEMBER)
    bench.save(corpus, item.id, 1, "deleted", [(0, 2, MEMBER), (2, 4, DEFECT)])
    bench.corpora.remove_type(corpus, MEMBER)
    assert bench.corpora.add_types(corpus, ["构件"]).codes == {"病害": 1, "构件": 2}
    assert bench.sentences.get(corpus, item.id).labels == ((2, 4, DEFECT),)


@on_sqlite
@pytest.mark.parametrize("format", ["jsonl", "bio", "bioes"])
def test_an_export_imports_as_the_same_corpus(bench, corpus, confirm, tmp_path, format):
    sentences = [*LABELLED[:10], Sentence(" 😀𠮷 <b>\t锈蚀", (Span(1, 3, "怪字"), Span(8, 10, "病害")))]
    assert "怪字" in confirm(sentences).new_types
    bench.export(corpus, tmp_path / f"out.{format}", format)
    other = bench.corpora.create("另一个").id
    bench.import_corpus(other, tmp_path / f"out.{format}")
    assert bench.confirmed(other) == sentences


def test_an_import_never_replaces_what_a_person_has_labelled(bench, corpus, paste, confirm):
    edited, untouched = paste("支座锈蚀。垫石开裂。")
    bench.save(corpus, edited.id, 0, "waiting", [(2, 4, DEFECT)])
    imported = [Sentence(item.text, (Span(0, 2, "桥梁构件"),)) for item in (edited, untouched, untouched)]
    added = confirm(imported)
    assert (added.sentences, added.repeated) == (1, 2)
    assert bench.confirmed(corpus) == [imported[1]]
    assert [item.labels for item in bench.sentences.find(corpus).items] == [((2, 4, DEFECT),)]


def test_a_refused_import_changes_nothing(bench, corpus, confirm, monkeypatch):
    before, good = bench.corpora.get(corpus), Sentence("支座", (Span(0, 2, "新类型"),))
    monkeypatch.setattr(intake, "MOST_SENTENCES", 3)
    for sentences, message in [
        ([good, Sentence("垫石", (Span(0, 3, "病害"),))], "标注.jsonl 第 2 行"),
        ([good, Sentence("长" * 5001)], "标注.jsonl 第 2 句.*5000"),
        ([Sentence(str(n), (Span(0, 1, f"类型{n}"),)) for n in range(49)], "最多 50 种类型"),
        ([good, *LABELLED[:3]], "最多 3 句"),
    ]:
        with pytest.raises(InputError, match=message):
            confirm(sentences)
    assert (bench.corpora.get(corpus), bench.corpora.counts(corpus)) == (before, Counter())


def test_statistics_count_only_what_is_confirmed(bench, corpus, paste, confirm):
    (waiting,) = paste("栏杆锈蚀")
    bench.save(corpus, waiting.id, 0, "waiting", [(0, 2, MEMBER)])
    confirm(
        [Sentence(text, (Span(0, len(text) - 2, "桥梁构件"),)) for text in ("梁开裂", "𠮷座锈蚀", "𠮷座脱空")]
    )
    counted = statistics(bench.corpora, corpus)
    members, defects = counted.types
    assert (counted.characters, sum(counted.parts.values()), defects.entities) == (11, 3, 0)
    assert (members.entities, members.terms, members.commonest) == (3, 2, ["𠮷座", "梁"])
    assert list(members.lengths.values()) == [1, 2, 0, 0]


def test_the_split_is_three_to_one_to_one_and_keeps_near_twins_together():
    texts = [f"{number}#墩T梁裂缝" for number in range(5000)]
    shares = Counter(map(part_of, texts))
    assert [round(shares[part] / 1000) for part in ("train", "validation", "test")] == [3, 1, 1]
    assert all(part_of(text) == part_of(f" {text.replace('T', 'ｔ')}。") for text in texts)


def test_growth_retrains_and_the_better_model_relabels_what_nobody_edited(
    bench, corpus, paste, confirm, settle, trainer
):
    edited, *_ = paste((SAMPLE / "unlabelled.txt").read_text("utf-8"))
    edited = bench.save(corpus, edited.id, 0, "waiting", [(0, 1, DEFECT)])
    trainer.is_bad = True
    for sentences, expected in [(LABELLED[:49], []), (LABELLED[:50], ["kept"]), (LABELLED[:59], ["kept"])]:
        confirm(sentences)
        settle()
        assert outcomes(bench, corpus) == expected
    trainer.is_bad = False
    last = bench.sentences.find(corpus).items[-1]
    bench.save(corpus, last.id, 0, "confirmed", [])
    settle()
    better, worse = bench.retraining.history.of(corpus)
    assert (better.outcome, better.size, better.method) == ("kept", 60, "graph")
    assert better.scores.overall.f1 > better.previous_f1
    assert bench.corpora.get(corpus).model == better.key != worse.key

    first, second = trainer.calls
    assert set(first.train) <= set(second.train) and set(first.validation) <= set(second.validation)
    assert len(second.train) + len(second.validation) + better.tested == 60
    assert edited.text in second.unlabelled and edited.text not in dict(second.train + second.validation)

    assert bench.sentences.get(corpus, edited.id) == edited
    now = bench.corpora.get(corpus)
    waiting = [item for item in bench.sentences.find(corpus, limit=100).items if not item.edited]
    tagged = bench.models.of(now).tagger.certainties([item.text for item in waiting])
    assert [now.spans(item.labels) for item in waiting] == [sentence.spans for sentence, _ in tagged]
    assert [item.certainty for item in waiting] == sorted(certainty for _, certainty in tagged)

    trainer.is_bad = True
    bench.start_training(corpus)
    settle()
    assert outcomes(bench, corpus)[0] == "rejected" and bench.corpora.get(corpus).model == better.key


@on_sqlite
def test_a_failed_or_cancelled_training_waits_for_more_growth(
    railqa, bench, corpus, confirm, settle, trainer
):
    def fail(progress):
        raise ModelError("内存不足")

    def cancel(progress):
        railqa.jobs.cancel("tagger")
        progress("训练", 0, 1)

    for trainer.before, size in [(fail, 50), (fail, 59), (cancel, 60), (cancel, 71)]:
        confirm(LABELLED[:size])
        settle()
    assert outcomes(bench, corpus) == ["cancelled", "failed"]
    assert bench.retraining.history.of(corpus)[1].message == "内存不足"
    assert bench.status(bench.corpora.get(corpus)).lacking == 1


def test_two_servers_train_one_at_a_time_and_share_the_model(
    railqa, bench, corpus, confirm, trainer, tmp_path
):
    started, go_on = Event(), Event()
    trainer.before = lambda progress: started.set() or go_on.wait(120)
    confirm(LABELLED[:50])
    home = tmp_path / "other" if railqa.store.database.is_shared else railqa.store.home
    with RailQA.open(home, railqa.settings) as other:
        assert started.wait(120)
        job = other.workbench.start_training(corpus)
        assert job.wait(120) and "正在训练" in job.message
        assert other.workbench.status(bench.corpora.get(corpus)).last.outcome == "running"
        with other.store.database.training():
            go_on.set()
        assert bench.job("tagger", corpus).wait(120)
        job = other.workbench.start_extraction(corpus, SAMPLE / "report.txt")
        assert job.wait(120) and job.result.tables["记录"].rows


@on_sqlite
def test_a_training_whose_server_stopped_is_recorded_as_failed(bench, corpus):
    bench.retraining.history.begin(corpus, 50, "graph")
    assert bench.status(bench.corpora.get(corpus)).last.outcome == "failed"


@on_sqlite
def test_too_little_to_train_on_is_said(bench, corpus, confirm):
    for sentences, message in [([], "至少需要 20 句"), ([Sentence(str(n)) for n in range(20)], "还没有实体")]:
        if sentences:
            confirm(sentences)
        job = bench.start_training(corpus)
        assert job.wait(120) and message in job.message


@on_sqlite
def test_the_model_follows_renamed_and_removed_types(bench, corpus, confirm, paste, settle, trainer):
    confirm(LABELLED[:50])
    settle()
    renamed = bench.corpora.change_type(corpus, DEFECT, "缺陷", "#000000")
    (item,) = paste("主拱圈存在横向裂缝9条")
    assert Span(7, 9, "缺陷") in renamed.spans(item.labels)
    for each in bench.sentences.confirmed(corpus)[1]:
        bench.save(corpus, each.id, 0, "confirmed", [label for label in each.labels if label.code != DEFECT])
    bench.corpora.remove_type(corpus, DEFECT)
    assert bench.open(corpus, item.id).labels == tuple(label for label in item.labels if label.code != DEFECT)


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_backup_carries_corpora_and_models_to_either_database(
    railqa, bench, corpus, confirm, settle, trainer, tmp_path, request, target
):
    confirm(LABELLED[:50])
    settle()
    url = request.getfixturevalue("postgres").new_database() if target == "postgres" else ""
    backup(railqa.store, tmp_path / "备份.zip", pretrained=False)
    restore(tmp_path / "other", tmp_path / "备份.zip", url=url)
    with pytest.raises(InputError, match="--replace"):
        restore(tmp_path / "other", tmp_path / "备份.zip", url=url)
    with RailQA.open(tmp_path / "other", Settings(database_url=url)) as other:
        moved = other.workbench
        assert moved.corpora.all() == bench.corpora.all()
        assert moved.confirmed(corpus) == LABELLED[:50]
        assert moved.retraining.history.of(corpus) == bench.retraining.history.of(corpus)
        moved.models.write(moved.corpora.get(corpus), MODEL_FILE.path(tmp_path))
        assert "病害" in Tagger.open(tmp_path).types
        assert moved.add_text(corpus, "新的一句").sentences == 1


def test_a_removed_corpus_leaves_nothing_and_spares_the_others(
    railqa, bench, corpus, confirm, settle, trainer
):
    def rows():
        with railqa.store.database.reading() as connection:
            names = ("corpora", "corpus_sentences", "corpus_spans", "corpus_terms", "corpus_trainings")
            return [connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names], set(
                connection.exec_driver_sql("SELECT name FROM tagger_parts").scalars()
            )

    confirm(LABELLED[:50])
    settle()
    before = rows()
    sample = bench.sample()
    settle()
    assert bench.sample().model and bench.sample().id == sample.id
    bench.remove(sample.id)
    assert rows() == before


def test_the_growth_is_a_setting(tmp_path):
    with RailQA.open(tmp_path, Settings(retrain_growth="5%")) as railqa:
        corpus, retrainer = railqa.workbench.corpora.create("空的").id, railqa.workbench.retraining
        retrainer.history.begin(corpus, 100, "graph")
        assert retrainer.lacking(corpus) == 105


@pytest.mark.parametrize("growth", ["0", "很多", "nan"])
def test_a_bad_growth_setting_is_named(tmp_path, growth):
    with (
        RailQA.open(tmp_path, Settings(retrain_growth=growth)) as railqa,
        pytest.raises(InputError, match="RAILQA_RETRAIN_GROWTH"),
    ):
        railqa.workbench.corpora.all()
