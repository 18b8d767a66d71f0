"""A script stands in for Java, as a real archive takes many seconds to write."""

import os
import sys
from zipfile import ZipFile

import pytest

from metabolink.graph.class_archive import class_archive

WRITES = "import sys; open(sys.argv[-1].partition('=')[2], 'w').write('classes')"
FAILS_HALFWAY = f"{WRITES}; sys.exit(1)"


@pytest.fixture
def jars(tmp_path):
    (tmp_path / "neo4j").mkdir()
    (tmp_path / "neo4j" / "one.jar").touch()
    return tmp_path / "neo4j"


def archive_by(script, jars):
    return class_archive(jars, [sys.executable, "-c", script], dict(os.environ))


def test_it_is_made_once(jars, capsys):
    assert archive_by(WRITES, jars).read_text() == "classes"
    assert "(once)" in capsys.readouterr().err
    assert archive_by(FAILS_HALFWAY, jars).exists()
    assert not capsys.readouterr().err


def test_half_an_archive_is_never_used_or_kept(jars):
    assert not archive_by(FAILS_HALFWAY, jars).exists()
    assert not list(jars.parent.glob("*.jsa"))


def test_copied_jars_get_a_new_archive_in_place_of_the_old(jars):
    old = archive_by(WRITES, jars)
    old.with_name(f".1.part.{old.name}").touch()
    os.utime(jars / "one.jar", (0, 0))
    new = archive_by(WRITES, jars)
    assert new != old
    assert list(jars.parent.glob("*.jsa")) == [new]


def test_a_signed_jar_keeps_all_but_its_signature(jars):
    jar = jars / "org.eclipse.collections.api.jar"
    kept = ["LICENSE.txt", "META-INF/services/Factory", "org/Bag.class"]
    with ZipFile(jar, "w") as signed:
        for name in ["META-INF/MANIFEST.MF", "META-INF/A.SF", "META-INF/A.RSA", *kept]:
            signed.writestr(name, name)
    archive = archive_by(WRITES, jars)
    with ZipFile(jar) as plain:
        assert [plain.read(name).decode() for name in plain.namelist()] == kept
    assert archive.exists() and archive_by(FAILS_HALFWAY, jars) == archive
