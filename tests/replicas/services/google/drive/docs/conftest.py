import pytest

from tests.replicas.services.google.drive.docs.writing import Doc


@pytest.fixture
def doc(drive):
    return Doc(drive, drive("documents.create", body={"title": "Draft"})["documentId"])
