import shutil

import pytest
from playwright.sync_api import expect

from railqa.accounts import Role
from tests.corrosion.material import KINDS, surface, write_classes
from tests.ui.web.transfers import download, upload


@pytest.fixture(scope="module")
def depot(serving, bar_model):
    """Everyone is staff here."""
    with serving(host="0.0.0.0", open_asking=True) as site:
        site.railqa.grading.use(bar_model)
        yield site


def test_staff_grade_a_bar_from_a_phone(depot, bar_grading, bar_model, visit, tmp_path):
    faces = sorted((bar_model.parent / "bars").glob("*004_S*"))
    page = visit(depot.url)
    page.get_by_role("link", name="锈蚀").click()
    expect(page.locator("#grader")).to_contain_text("先除锈，再拍照")
    expect(page.locator("#grader .banner")).to_contain_text("不能用于真实钢筋")
    expect(page.locator("#grader a")).to_have_count(0)

    (tmp_path / "坏.jpg").write_text("no")
    unnamed = [shutil.copy(face, tmp_path / f"IMG_{n}.JPG") for n, face in enumerate(faces[:3])]
    upload(page, "评一根钢筋", [*unnamed, tmp_path / "坏.jpg"])
    expected = bar_grading.grade(faces[:3])[0]
    expect(page.locator(".grade .verdict")).to_have_text([expected.verdict, "无法读取"])
    expect(page.locator(".grade").first).to_contain_text(expected.detail)
    expect(page.locator(".grade img").last).to_have_js_property("naturalWidth", 955)

    upload(page, "评一根钢筋", [*unnamed, *faces])
    expect(page.locator("#grades")).to_have_text("一根试件最多 4 个面，这里有 7 张照片。请分开评级。")

    upload(page, "评一批照片", faces)
    expect(page.locator(".grade")).to_contain_text(["根据 4 个面"])
    assert download(page, "下载结果").count("合成0-004,") == 4
    page.get_by_text("试一根合成钢筋").click()
    expect(page.locator(".grade").first).to_contain_text("真实锈蚀率")


def test_staff_may_upload_photographs_and_nothing_else(depot):
    file = {"files": ("a.jpg", b"x" * 2**21)}
    assert depot.http.post("/corrosion/gradio_api/upload", files=file).is_success
    for page in ("/", "/corrosion/training/"):
        small = {"files": ("a.jpg", b"x")}
        assert depot.http.post(f"{page}gradio_api/upload", files=small).is_client_error
    assert "合成" in depot.http.get("/api/corrosion/report.html", headers=depot.token(Role.TRAINER)).text


def test_a_trainer_trains_the_first_model(serving, small_resnet, visit, tmp_path):
    archive = shutil.make_archive(
        tmp_path / "表面", "zip", tmp_path, write_classes(tmp_path / "表面", 12).name
    )
    (tmp_path / "表.csv").write_text("编号,锈蚀率\nA7,5", "gbk")
    surface(2, 0).save(tmp_path / "新.png")
    with serving(settings={"corrosion_backbone": small_resnet}) as site:
        page = visit(f"{site.url}/corrosion/", width=1100)
        expect(page.get_by_text("还没有评级模型")).to_be_visible()
        page.get_by_text("去训练").click()
        upload(page, "选择训练数据", tmp_path / "表.csv")
        page.get_by_text("开始训练").click()
        expect(page.get_by_role("alert")).to_contain_text("试件 A7 缺少 S1", timeout=120_000)

        upload(page, "选择训练数据", archive)
        page.get_by_text("开始训练").click()
        expect(page.get_by_text("训练完成，已启用新模型")).to_be_visible(timeout=300_000)
        expect(page.locator("#curves").locator("svg.marks, canvas")).to_have_count(2)
        expect(page.locator(".matrix")).to_contain_text(KINDS[2])
        page.get_by_text("去评级").click()
        upload(page, "评一批照片", tmp_path / "新.png")
        expect(page.locator(".verdict")).to_have_text(KINDS[2])
