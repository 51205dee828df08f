"""Files into and out of a page."""

from pathlib import Path
from tempfile import TemporaryDirectory


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(path)


def save(page, link, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def download(page, link):
    with TemporaryDirectory() as folder:
        return save(page, link, Path(folder)).read_text("utf-8-sig")
