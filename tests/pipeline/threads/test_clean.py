from dataclasses import replace

import pytest
from lxml import etree

from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_threads
from pipeline.threads.records import read_clean
from pipeline.threads.to_xml import SCHEMA_FILE, read_xml, write_xml
from tests.pipeline.threads.samples import cleaned, discussion

PARENT = "Winter tyres are worth every penny on icy roads."


def reply(text, parent=PARENT):
    return cleaned(discussion(("t", None, "a", 0, parent), ("1", "t", "b", 1, text)))[0].posts[1]


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("> worth every penny\n\nI agree.", "I agree."),
        ("&gt; worth every penny\n\nI agree &amp; more.", "I agree & more."),
        (f'"{PARENT}"\nI agree.', "I agree."),
        ("[quote=a]one [quote]two[/quote] three[/quote]I agree.", "I agree."),
        ("Run:\n```sh\nrm x\n\n> y\n```\nDone.", "Run:\nDone."),
        ("Run:\n\n    rm x\n\nDone.", "Run:\nDone."),
        ("- one\n\n    still the item", "- one\nstill the item"),
        ("Call `f(x)` twice.", "Call [...] twice."),
        ("## **Very** *good* [tyres](http://a.example/x_(y))", "Very good tyres"),
        ("2 * 3 * 4 < 30 and i <3 it", "2 * 3 * 4 < 30 and i <3 it"),
        (">!The butler!< did it", "The butler did it"),
        ("I agree.\n-- \nBob, Ohio", "I agree."),
        ("I agree.\n\nSent from my phone", "I agree."),
        ("<blockquote><p>a <blockquote>b</blockquote> c</p></blockquote><p>I agree.</p>", "I agree."),
        ('<aside class="quote"><div>a:</div></aside><p>good</p><p>bad<br>ride</p>', "good\nbad\nride"),
        ('<div class="quote"><p>said</p></div>I\nagree.<div class="sig">Bob</div>', "I agree."),
        ("<p>See</p><pre><code>x = 1</code></pre><script>alert(1)</script>", "See"),
        ("<p>a &lt;b&gt; très</p>", "a <b> très"),
        pytest.param("<div>" * 5000 + "deep" + "</div>" * 5000 + "<p>after</p>", "deep\nafter", id="deep"),
        ("<p></p>", ""),
    ],
)
def test_only_the_authors_words_remain(text, own):
    assert reply(text).text == own


def test_what_is_set_aside_is_measured():
    post = reply('<blockquote>four</blockquote><pre>x=1</pre><p><a href="/a">one</a><img src="b"></p>')
    assert (post.quoted, post.code, post.links, post.images) == (4, 3, 1, 1)
    post = reply("![cat](cat.png) at https://a.example and [here](https://b.example)")
    assert (post.links, post.images) == (2, 1)


def test_a_repeated_last_line_is_a_signature():
    posts = [("1", "t", "b", 1, "Yes.\n\nDrive safe, Bob"), ("2", "t", "b", 2, "No.\n\nDrive safe, Bob")]
    thread = cleaned(discussion(("t", None), *posts, ("3", "t", "c", 3, "Maybe.\n\nDrive safe, Bob")))[0]
    assert [post.text for post in thread.posts[1:]] == ["Yes.", "No.", "Maybe.\nDrive safe, Bob"]


def test_a_deleted_post_keeps_its_replies():
    thread = cleaned(
        discussion(("t", None), ("1", "t", "[deleted]", 1, "[removed]"), ("2", "1", "b", 2, "Why?"))
    )[0]
    assert [(post.deleted, post.text, post.author, post.parent) for post in thread.posts[1:]] == [
        (True, "", None, 0),
        (False, "Why?", "b", 1),
    ]


@pytest.mark.parametrize(
    "piece", ["a", "*", "[", "](", "[a](", "`", "&", "<", "<p ", "[quote", "[/", "\\", " ", ">\n"]
)
def test_a_long_run_of_markup_is_survived(piece):
    assert reply("Fine.\n\n" + piece * 20_000).text.startswith("Fine.")


def test_the_xml_is_valid_and_gives_the_threads_back(tmp_path):
    odd = discussion(
        ("t", None, 'a"<b>', 0, "x < y & z", 2.5),
        ("a b\n", "t", None, None, "> q\n\n]]> `c`"),
        title="<script>",
        rating_system="likes",
    )
    counts = clean_threads([odd], tmp_path, CleanSettings())
    assert counts == {"threads": 1, "comments": 1, "undated": 1}
    write_xml(tmp_path, tmp_path)
    schema, document = etree.XMLSchema(file=str(SCHEMA_FILE)), etree.parse(str(tmp_path / "threads.xml"))
    assert schema.validate(document)
    without_shown = [
        replace(thread, posts=[replace(post, shown=None) for post in thread.posts])
        for thread in read_clean(tmp_path)
    ]
    assert list(read_xml(tmp_path)) == without_shown
    document.find("thread/post").set("score", "high")
    assert not schema.validate(document)


def test_ids_that_xml_cannot_hold_stay_apart(tmp_path):
    clean_threads(
        [discussion(("t", None), ("\x01", "t"), ("\x02", "t"), ("c", "\x01"))], tmp_path, CleanSettings()
    )
    write_xml(tmp_path, tmp_path)
    assert [post.parent for post in next(read_xml(tmp_path)).posts] == [-1, 0, 0, 1]


def test_a_post_that_is_gone_from_its_site_keeps_its_place_but_no_text():
    thread = discussion(
        ("t", None, "a", 0, PARENT), ("1", "t", "b", 1, "Spam"), ("2", "1", "c", 2, "Go away")
    )
    thread.comments[1] = thread.comments[1]._replace(moderation="gone")
    _, gone, answer = cleaned(thread)[0].posts
    assert (gone.text, gone.deleted, answer.parent) == ("", True, 1)


@pytest.mark.parametrize(
    ("text", "own", "shown"),
    [
        (f'"{PARENT}" This.', "This.", None),
        (PARENT, "", None),
        ("> worth\n\nSet `a*b*c` there.", "Set [...] there.", "Set `a*b*c` there."),
        ("Run:\n```\nrm x\n```", "Run:", "Run:\nrm x"),
        ("<p>See</p><pre><code>x = 1\ny</code></pre>a\nb", "See\na b", "See\nx = 1\ny\na b"),
        ("https://a.example/x or me@a.example", "or", "https://a.example/x or"),
        ("Two options.\n--\nChains", "Two options.", "Two options.\n--\nChains"),
    ],
)
def test_readers_see_the_code_addresses_and_signature_that_features_do_not(text, own, shown):
    assert (reply(text).text, reply(text).shown) == (own, shown)
