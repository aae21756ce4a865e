import pytest

from countersign.sandboxes.images import standard_image, standard_setup


@pytest.mark.parametrize(
    ("paths", "image"),
    [
        ("shop/money.py README.md", "python:3.12"),
        ("pyproject.toml package.json a.py b.py docs/c.js", "python:3.12"),
        ("Cargo.toml src/lib.rs scripts/a.py scripts/b.py", "rust:1"),
        ("go.mod", "golang:1"),
        ("Makefile a.c b.c gen.py", "buildpack-deps:bookworm"),
        ("README.md", "buildpack-deps:bookworm"),
    ],
)
def test_the_image_follows_the_language(paths, image):
    assert standard_image(paths.split()) == image


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        ({"a.py": ""}, "pip install pytest"),
        ({"pyproject.toml": "not = [toml"}, "pip install pytest"),
        ({"pyproject.toml": "[tool.ruff]"}, "pip install pytest"),
        (
            {"requirements.txt": "", "requirements-dev.txt": "", "requirements-docs.txt": ""},
            "pip install pytest -r requirements-dev.txt -r requirements.txt",
        ),
        (
            {
                "pyproject.toml": "\ufeff[project]\r\ndependencies=['a>1']\r\n"
                "optional-dependencies={test=[],dev=[]}"
            },
            "pip install pytest && { pip install -e '.[test]' || pip install pytest 'a>1'; }",
        ),
        (
            {"pyproject.toml": "[dependency-groups]\ndev=[]"},
            "pip install --upgrade pip && pip install pytest --group dev",
        ),
        (
            {"setup.py": "setup(extras_require={'tests': []})"},
            "pip install pytest && { pip install -e '.[tests]' || pip install pytest; }",
        ),
        ({"package.json": "", "yarn.lock": ""}, "yarn install --frozen-lockfile"),
        ({"a.c": ""}, None),
    ],
)
def test_the_setup_follows_the_manifests(files, setup):
    assert standard_setup({path: text.encode() for path, text in files.items()}.get, files) == setup
