import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image, ImageOps

from corrosion.archives import gather
from corrosion.dataset import read_dataset
from corrosion.folds import split
from corrosion.grades import GRADES, grade_of, nominal_mass
from corrosion.specimen_table import read_specimens, write_template
from railqa import InputError
from tests.corrosion.material import KINDS, write_classes


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("试件")
    for name in ("A01_S{}.JPG", "照片/A02-s{}.heic", "007/S{}.png"):
        for face in range(1, 5):
            (path := folder / name.format(face)).parent.mkdir(exist_ok=True)
            path.touch()
    (folder / "B_S1.jpg").touch()
    return folder


def read(folder, text, encoding="utf-8"):
    (folder / "表.csv").write_text(text, encoding)
    return read_specimens(folder / "表.csv")


@pytest.mark.parametrize(
    ("loss", "grade"),
    [(0, "Ⅰ"), (2.99, "Ⅰ"), (100 * (1 - 0.97), "Ⅱ"), (100 * 0.09, "Ⅳ"), (29.9, "Ⅹ"), (30, "Ⅺ"), (56.1, "Ⅺ")],
)
def test_the_bands(loss, grade):
    assert GRADES[grade_of(loss)] == grade


def test_the_nominal_mass_is_the_standards():
    assert [nominal_mass(size, 1000) for size in (12, 14)] == pytest.approx([888, 1210], rel=0.002)


@pytest.mark.parametrize(
    "text",
    [
        "specimen,diameter,length,mass\nA01,12,120,95.88",
        "specimen,diameter_mm,length_mm,mass_g\na01,12,120,95.88",
        "钢筋锈蚀记录\n\n试件编号,直径（mm）,长度（cm）,除锈后质量（kg）,备注\nA01,Φ12,12,0.09588,好",
        "编号;直径/mm;长度/m;质量/g\nA01;12;0,12;95,88",
        "编号\t直径\t长度\t质量\nA01\t１２ｍｍ\t12 cm\t95.88克",
        "编号,直径,质量,原始质量\nA01,12,99,110",
        "编号,直径d(mm),长度L/cm,除锈后质量m/kg\nA01,12,12,0.09588",
        "编号,直径d/mm,锈前质量m0/g,除锈后质量m1/g\nA01,12,110,99",
        "编号,直径,质量损失率η(%)\nA01,12,10",
        "编号,直径,锈蚀率\nA01,12,10",
        "编号,直径,锈蚀率\nA01,12,10％",
        "编号,直径,质量损失率(小数)\nA01,12,0.1",
        "编号,直径,质量,锈蚀率/%\nA01,12,—,10.0",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_table_as_people_save_it(folder, text, encoding):
    (specimen,) = read(folder, text, encoding)
    assert (specimen.label, specimen.diameter) == (pytest.approx(10, abs=0.01), 12)
    assert [path.name for path in specimen.photographs] == [f"A01_S{face}.JPG" for face in (1, 2, 3, 4)]


def test_excel_with_a_percent_format_and_dropped_zeros(folder):
    book = Workbook()
    for row in (("编号", "锈蚀率"), (7, 0.0576)):
        book.active.append(row)
    book.active["B2"].number_format = "0.00%"
    book.save(folder / "表.xlsx")
    (specimen,) = read_specimens(folder / "表.xlsx")
    assert (specimen.label, specimen.photographs[3]) == (5.76, folder / "007" / "S4.png")


def test_photographs_named_in_the_table(folder):
    (specimen,) = read(
        folder, "编号,锈蚀率,S1,S2,S3,S4\nX,5,B_S1,照片\\A02-s2.heic,D:\\旧\\a01_s3.jpg,007/S1.png"
    )
    assert [path.name for path in specimen.photographs] == ["B_S1.jpg", "A02-s2.heic", "A01_S3.JPG", "S1.png"]


def test_the_template_reads(folder):
    write_template(folder / "表.csv")
    assert [round(each.label, 2) for each in read_specimens(folder / "表.csv")] == [7.54, 5.76]


@given(st.floats(0, 80), st.sampled_from(["{:.3f}", "{:.3f}%", " {:.3f} ％", "{:.5e}"]))
def test_any_loss_reads_back(folder, loss, form):
    assert read(folder, f"编号,锈蚀率(%)\nA01,{form.format(loss)}")[0].label == pytest.approx(loss, abs=0.001)


@given(st.text("0123456789.,e-+%gkφ 克na", max_size=8))
def test_any_cell_is_a_loss_in_range_or_a_message(folder, cell):
    try:
        assert 0 <= read(folder, f'编号,直径,长度,质量\nA01,12,120,"{cell}"')[0].label <= 80
    except InputError as error:
        assert "第 2 行" in str(error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("编号,直径,长度,质量\nA01,12,120,110", "第 2 行：除锈后质量 110g 大于理论质量 106.54g"),
        ("编号,直径,长度,质量\nA01,12,12,95", "长度是 12mm，应在 20～2000mm"),
        ("编号,直径,长度,质量\nA01,12,1200,95", "远小于理论质量"),
        ("编号,直径,长度,质量\nA01,12,,95", "算不出锈蚀率"),
        ('编号,直径,长度,质量\nA01,40,120,"1,150"', "看不懂除锈后质量“1,150”"),
        ("编号,锈蚀率\nA01,0.05\nA02,0.12", "第 3 行：分不清锈蚀率 0.12 是 0.12% 还是 12%"),
        ("编号,锈蚀率\nA01,-2", "应在 0～80%"),
        (
            "编号,锈蚀率\nB,5\nA01,5\na01,6",
            "第 2 行：试件 B 缺少 S2、S3、S4 面的照片.*\n.*第 4 行：编号“a01”",
        ),
        ("编号,直径\nA01,12", "缺少“除锈后质量”“锈蚀率”列"),
        ("编号,锈蚀率\n", "没有试件"),
    ],
)
def test_a_fault_is_named_with_its_row(folder, text, message):
    with pytest.raises(InputError, match=message):
        read(folder, text)


def test_too_few_bars(folder):
    read(folder, "编号,锈蚀率\nA01,5\nA02,12")
    with pytest.raises(InputError, match="有 2 根，分属 2 级。至少需要 10 根"):
        read_dataset(folder / "表.csv")


def test_a_damaged_photograph_is_named_and_copies_share_a_fold(tmp_path):
    first = write_classes(tmp_path, 6) / KINDS[0]
    (first / "坏.jpg").write_bytes(b"\xff\xd8\xff no more")
    (first / "Thumbs.db").touch()
    (tmp_path / "labels.csv").write_text("file,class\n0.PNG,a", "utf-8")
    with Image.open(first / "0.PNG") as original:
        original.resize((300, 300)).save(first / "副本1.jpg", quality=80)
        ImageOps.mirror(original).save(first / "副本2.png")
        original.rotate(90).save(tmp_path / KINDS[1] / "副本3.png")
    dataset = read_dataset(tmp_path)
    folds = dict(zip((specimen.name for specimen in dataset.specimens), dataset.folds, strict=True))
    assert len({fold for name, fold in folds.items() if "副本" in name or name == "划痕/0.PNG"}) == 1
    assert (len(folds), set(folds.values()), dataset.synthetic) == (21, set(range(5)), False)
    assert [note[:16] for note in dataset.notes] == [
        "1 个文件不是照片或不在类别文件",
        "没有使用 划痕/坏.jpg：坏.",
        "有 3 对重复的照片，已放在同一",
        "有 3 对重复的照片，而且标注不",
    ]


def test_a_class_with_too_few_photographs(tmp_path):
    (write_classes(tmp_path, 5) / KINDS[1] / "0.PNG").write_bytes(b"")
    with pytest.raises(InputError, match=r"0.PNG 是空文件.*\n.*“麻面”只有 4 张"):
        read_dataset(tmp_path)


def test_a_folder_that_is_split_already_is_not_taken_for_two_classes(tmp_path):
    shutil.copytree(write_classes(tmp_path / "train", 5), tmp_path / "val")
    with pytest.raises(InputError, match="每类一个文件夹"):
        read_dataset(tmp_path)


@given(st.lists(st.integers(5, 12), min_size=2, max_size=4), st.integers(0, 99))
def test_no_fold_holds_a_whole_class(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    folds = split(labels, [[place] for place in range(len(labels))], seed)
    assert np.ptp(np.bincount(folds, minlength=5)) <= 1
    assert all(len(set(folds[labels == label])) >= 3 for label in range(len(sizes)))


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_zip_keeps_its_chinese_names_and_stays_in_its_folder(tmp_path, encoding):
    name = "麻面/照片.jpg".encode(encoding)
    with zipfile.ZipFile(path := tmp_path / "数据.ZIP", "w") as archive:
        archive.writestr("x" * len(name), b"a")
        archive.writestr("../outside.jpg", b"b")
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    (target := tmp_path / "in").mkdir()
    gather([path], target)
    assert {each.relative_to(target) for each in target.rglob("*.jpg")} == {
        Path("麻面/照片.jpg"),
        Path("outside.jpg"),
    }
    with pytest.raises(InputError, match="两张照片都叫 麻面/照片"):
        gather([path], target)


def test_a_stray_table_and_a_name_like_a_face_leave_classes_as_they_are(tmp_path):
    write_classes(tmp_path, 5)
    (tmp_path / KINDS[0] / "0.PNG").rename(tmp_path / KINDS[0] / "plate_s1.png")
    (tmp_path / "labels.csv").write_text("file,label\n1.PNG,x")
    dataset = read_dataset(tmp_path)
    assert (sorted(dataset.classes), len(dataset.specimens)) == (sorted(KINDS), 15)
