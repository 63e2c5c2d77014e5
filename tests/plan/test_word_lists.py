import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.plan.word_lists import read_thesaurus, read_words


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "list.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(tmp_path / "list.txt")

    return save


@pytest.mark.parametrize(
    "text",
    [
        "dog\tpet\ncafé\tshop\n",
        "\ufeffdog, pet \r\n\r\ncafe\u0301, shop,\r\n",
        'word;hypernym\r"dog";"pet"\r;\rcafé;shop',
        "# my own, short list\ndog  pet\ncafé shop\ndog pet",
    ],
)
def test_a_thesaurus_as_people_save_it(saved, text):
    assert read_thesaurus(saved(text), 1) == ("café\tshop", "dog\tpet")


def test_a_circle_ends(saved):
    assert read_thesaurus(saved("a,b\nb,a"), 2) == ("a\ta", "b\tb")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nc,d\ne,f,g", "line 3 has 3 column"),
        ("a,b\na,c", "line 2 maps 'a' to 'c', but an earlier line maps it to 'b'"),
        ("a,b,c\nd,e,f", "line 1 has 3 column"),
        ("\n", "is empty"),
        ("café,shop".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_bad_thesaurus_is_explained(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_thesaurus(saved(text), 1)


def test_word_lists(saved):
    assert read_words(saved('# note\na, "b";\n#tag\n,\n"\n'), "key") == {"a", "b", "#tag", ",", '"'}
    with pytest.raises(UserError, match=r"`key`: cannot read /no/such\.txt"):
        read_words("/no/such.txt", "key")
