from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.nico2blocks import import_corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.urls import text_without_credentials
from dataset.storage.files import Files

escaped = st.text().map(lambda text: quote(text, safe=""))


@given(
    st.sampled_from(["", "simplecache::", "zip://inner::", "zip://::simplecache::"]),
    st.sampled_from(["example.org", "example.org:8080", "[fe80:0:0:0:0:0:0:1]:80"]),
    st.sampled_from(["/corpus", "/@me/corpus@v1"]),
    st.just("") | st.builds("{}@".format, escaped) | st.builds("{}:{}@".format, escaped, escaped),
    st.just("") | st.builds("?a={}&b=x@y/{}".format, escaped, escaped) | escaped.map("#".__add__),
)
def test_a_location_loses_its_credentials_and_nothing_else(chain, host, path, user, query):
    assert Files(f"{chain}https://{user}{host}{path}{query}").location == (
        f"{chain}https://{host}{path}"
    )


@pytest.mark.parametrize("password", ["a@b", "a/b", "a?b", "a#b", "/ab", "a::b", "a b"])
def test_a_password_that_was_not_escaped_is_hidden_too(password):
    assert Files(f"https://me:{password}@example.org/c").location == "https://example.org/c"


@pytest.mark.parametrize(
    "location", ["hf://datasets/me/c@v3.0", "abfs://box@me.net/c", "http://[::1]:80/c@2", "what?"]
)
def test_other_marks_stay(location):
    assert Files(location).location == location


def test_a_redirects_signature_is_dropped_from_a_librarys_message():
    text = text_without_credentials("403 for https://example.org/a?Signature=xyz today")
    assert text == "403 for https://example.org/a today"


def test_import_does_not_quote_a_url(tmp_path):
    with pytest.raises(NicoError, match="not a URL") as refused:
        import_corpus("https://me:secret@example.org/c.tar", tmp_path)
    assert "secret" not in str(refused.value)
