"""Thread tables, dumps, BC3 files and folders. All samples are invented."""

import json
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime

import pytest
from backports import zstd

from crawlers.files.options import FileError
from crawlers.files.tables import read_table
from crawlers.files.text import read_lines
from crawlers.reading import list_files, read_discussions, read_path
from schemas.records import Comment, Discussion, Thread

TIME = datetime(2020, 9, 13, 12, 26, 40, tzinfo=UTC)
ROWS = [
    {
        "thread_id": 7,
        "id": 7,
        "title": "Oil",
        "text": "Which\u2028one?",
        "section": "Care",
        "created": 1600000000,
    },
    {"thread_id": 7, "id": 8, "parent_id": 7.0, "author": {"name": "ann"}, "text": "", "score": 0},
]


@pytest.fixture
def read(tmp_path):
    def discussions(content, name="forum.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_discussions(tmp_path / name)

    return discussions


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def links(discussions):
    return [post[:3] for found in discussions for post in found.comments]


def test_json_lines_and_a_table_give_the_same(read):
    opening = Comment("7", "7", created=TIME, title="Oil", text="Which\u2028one?")
    expected = [
        Discussion(
            "forum", Thread("7", "Oil", section="Care"), [opening, Comment("7", "8", "7", "ann", score=0)]
        )
    ]
    assert read(json_lines(ROWS), "forum.jsonl") == expected
    assert expected == read(
        "Topic ID;Post ID;Reply to;Username;Posted at;Subject;Body;Points;Forum\n"
        "7;7;NULL;;13/09/2020 12:26:40;Oil;Which\u2028one?;;Care\n7;8;7.0;ann;;;;0;Care\n"
    )


def test_scores_as_people_write_them(read):
    def scores(*cells):
        (found,) = read(
            "thread_id;id;text;score\n" + "".join(f"t;{n};x;{cell}\n" for n, cell in enumerate(cells))
        )
        return [post.score for post in found.comments]

    assert scores("1,234", "1 234", "1.2k", "−3", "(3)", "+5", "7 points", "") == [
        1234,
        1234,
        1200,
        -3,
        -3,
        5,
        7,
        None,
    ]
    assert scores("1.234", "12") == [1234, 12]
    assert scores("1.234", "1.5") == [1.234, 1.5]
    assert scores("1,234", "1.234,5") == [1.234, 1234.5]
    with pytest.raises(FileError, match="line 3 cannot be read: score 'inf' is not a number"):
        scores("1", "inf")


def test_dates_and_votes_in_two_columns_each(read):
    (found,) = read("thread,id,text,Date,Time,Upvotes,Downvotes\nt,a,x,9/13/2020,12:26:40 PM,5,2\n")
    assert (found.comments[0].created, found.comments[0].score) == (TIME, 3)


def test_zero_is_no_parent_unless_a_post_has_that_id(read):
    assert links(read("thread_id,id,parent_id,text\nt,1,0,x\n")) == [("t", "1", None)]
    assert links(read("thread_id,id,parent_id,text\nt,0,-1,x\nt,1,0,y\n")) == [
        ("t", "0", None),
        ("t", "1", "0"),
    ]


def test_threads_are_found_from_parents_alone(read):
    found = read("id,parent_id,text\nc,b,x\nb,a,x\na,,x\nd,,x\ne,f,x\nf,e,x\n")
    assert [(each.thread.id, len(each.comments)) for each in found] == [("a", 3), ("d", 1), ("f", 2)]


def test_faults_of_structure_pass_through(read):
    rows = [("t", "a", "b"), ("t", "b", "a"), ("t", "b", "gone")]
    assert (
        links(read("thread_id,id,parent_id,text\n" + "".join(",".join(row) + ",x\n" for row in rows))) == rows
    )


def test_a_reddit_dump_with_the_largest_window(read):
    common = {"created_utc": "1600000000", "subreddit": "cars", "author": "ann", "score": 3}
    post = {"id": "abc", "title": "Oil", "selftext": "Which?", **common}
    reply = {"id": "d", "link_id": "t3_abc", "parent_id": "t3_abc", "body": "This &amp; that", **common}
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    (found,) = read(packer.compress(json_lines([reply, post]).encode()) + packer.flush(), "RC_2020-09.zst")
    assert (found.site, found.thread.title, found.thread.section) == ("reddit.com", "Oil", "cars")
    assert found.comments[0][:8] == ("abc", "d", "abc", "ann", TIME, None, "This & that", 3)


def test_a_reddit_dump_as_one_list_with_times_in_milliseconds(read):
    reply = {"id": "d", "link_id": "t3_abc", "parent_id": "t1_c", "body": "x", "created_utc": 1600000000000}
    (found,) = read(json.dumps([reply], indent=2), "comments.json")
    assert (found.site, *found.comments[0][:5]) == ("reddit.com", "abc", "d", "c", None, TIME)


STORY = {"id": "a", "title": "Oil", "selftext": "Which?", "score": 3}
REPLIES = [{"comment_id": "b", "body": "This", "likes": 2, "replies": [{"comment_id": "c", "body": "No"}]}]
FLAT = [
    {"id": "a", "text": "Which?", "score": 3},
    {"id": "b", "parent_id": "a", "text": "This", "score": 2},
    {"id": "c", "parent_id": "b", "text": "No"},
]


@pytest.mark.parametrize(
    "content",
    [
        [STORY | {"comments": REPLIES}],
        STORY | {"children": REPLIES},
        {"post": STORY, "comments": REPLIES},
        {"threads": [{"id": "a", "title": "Oil", "posts": FLAT}]},
        {"id": "a", "title": "Oil", "posts": FLAT},
    ],
)
def test_nested_replies(read, content):
    (found,) = read(json.dumps(content), "forum.json")
    assert found.thread[:2] == ("a", "Oil")
    assert [(post.id, post.parent_id, post.text, post.score) for post in found.comments] == [
        ("a", None, "Which?", 3),
        ("b", "a", "This", 2),
        ("c", "b", "No", None),
    ]


def test_nested_replies_without_ids(read):
    story = {"title": "Oil", "text": "Which?", "comments": [{"text": "This", "replies": [{"text": "This"}]}]}
    first, second, third = read(json.dumps(story), "forum.json")[0].comments
    assert (first.parent_id, second.parent_id, third.parent_id) == (None, first.id, second.id)
    assert third.id != second.id


def test_a_table_from_discourses_database(read):
    (found,) = read(
        "id,topic_id,post_number,reply_to_post_number,raw,score,like_count\n"
        "10,1,1,,a,55.2,1\n11,1,2,,b,5,0\n12,1,3,2,c,5,4\n"
    )
    assert [(post.parent_id, post.score) for post in found.comments] == [(None, 1), (None, 0), ("11", 4)]


def test_a_table_made_from_reddits_objects(read):
    (found,) = read("id,link_id,parent_id,selftext,body\nabcde,,,Story,\nfghij,t3_abcde,t3_abcde,,Reply\n")
    assert [(post.parent_id, post.text) for post in found.comments] == [(None, "Story"), ("abcde", "Reply")]


def test_bc3(read):
    def post(kind, id, fields, parent=""):
        return (
            f"<{kind}>\n\t<id>http://example.org/ConversationInstances.owl#{kind}{id}</id>\n{fields}\n"
            f"<htmltext><p>a & b<br></htmltext>\n<tokenext>a & b</tokentext>\n"
            f"<sentencetext>a</sentencetext>\n{parent}</{kind}>\n"
        )

    content = (
        post("article", "09_1", "<title>Story</title><datestamp>1600000000000</datestamp>")
        + post("comment", "09_1.5", "<modclass>Informativ</modclass><modscore>4</modscore>")
        + post(
            "comment",
            "09_1.6",
            "<modclass>None</modclass><modscore>0</modscore>",
            "<parent>x#comment09_1.5</parent>",
        )
    )
    (found,) = read(content, "story.txt")
    assert found.thread == Thread("09_1", "Story", rating_system="slashdot")
    assert [(post.id, post.parent_id, post.score, post.moderation) for post in found.comments] == [
        ("09_1", None, None, None),
        ("5", "09_1", 4, "Informative"),
        ("6", "5", 0, None),
    ]
    assert (found.comments[0].created, found.comments[0].text) == (TIME, "<p>a & b<br>")
    with pytest.raises(FileError, match="cut short"):
        read(content[:-20], "story.txt")


def test_the_real_bc3_corpus(shared):
    found = read_discussions(shared / "data/threads/slashdot-bc3")
    replies = [post for each in found for post in each.comments if post.parent_id]
    assert (len(found), len(replies)) == (20, 1206)
    assert sum(post.parent_id != post.thread_id for post in replies) == 634
    assert Counter(post.moderation for post in replies)["Interesting"] == 67


def test_a_folder_passes_over_what_is_not_data(tmp_path):
    for name in ("b/t.jsonl", ".hidden.jsonl", "notes.txt", "notes_files/t.jsonl", "photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json_lines(ROWS) if "json" in name else "Shopping list", "utf-8")
    assert list_files(tmp_path) == [tmp_path / "b/t.jsonl", tmp_path / "notes.txt"]
    assert [len(batch.comments) for batch in read_path(tmp_path)] == [2]


def test_reading_a_thread_file_loads_no_heavy_library(tmp_path):
    (tmp_path / "t.jsonl").write_text(json_lines(ROWS), "utf-8")
    code = (
        "import sys; from crawlers.reading import read_discussions; read_discussions(sys.argv[1]);"
        "assert not {'scrapy', 'sqlalchemy', 'lxml', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "t.jsonl"], check=True)


def test_any_table_and_any_text(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("My words\r\n\r\nTERM;Topic;Note\r\ngear\x85box;performance\r\n", "utf-16", newline="")
    table = read_table(path, ["term", "topic"])
    assert table.columns == ["term", "topic", "Note"]
    assert list(table.numbered()) == [(4, {"term": "gear\x85box", "topic": "performance", "Note": ""})]
    assert list(read_lines(path)) == ["My words", "", "TERM;Topic;Note", "gear\x85box;performance"]


def posts_in(tmp_path, table):
    (tmp_path / "a.csv").write_text(table, encoding="utf-8")
    return read_discussions(tmp_path / "a.csv")[0].comments


def test_a_blogs_table_has_no_opening_post_and_holds_spam(tmp_path):
    header = "comment_ID,comment_post_ID,comment_parent,comment_approved,comment_content\n"
    posts = posts_in(tmp_path, header + "1,1,0,1,First\n2,1,0,spam,Pills\n3,1,1,0,Queued\n")
    assert [(it.id, it.parent_id, it.moderation) for it in posts] == [
        ("post-1", None, None),
        ("1", "post-1", None),
        ("2", "post-1", "gone"),
        ("3", "1", "gone"),
    ]


def test_whispers_and_deleted_posts_are_gone(tmp_path):
    header = "id,topic_id,post_number,raw,post_type,deleted_at,hidden\n"
    rows = "1,5,1,a,1,,false\n2,5,2,b,4,,false\n3,5,3,c,1,2024-03-02,false\n4,5,4,d,1,,true\n"
    assert [it.moderation for it in posts_in(tmp_path, header + rows)] == [None, "gone", "gone", "gone"]


def test_a_hidden_score_is_no_score(tmp_path):
    assert [it.score for it in posts_in(tmp_path, "thread_id,id,score,text\n1,1,hidden,a\n1,2,3,b\n")] == [
        None,
        3,
    ]


@pytest.mark.parametrize("never", ["", "0", "false", "NULL", "0000-00-00 00:00:00", "0001-01-01T00:00:00Z"])
def test_a_post_that_was_never_deleted(tmp_path, never):
    assert posts_in(tmp_path, f"thread_id,id,text,deleted_at\n1,1,a,{never}\n")[0].moderation is None
