from schemas import crawl_state
from schemas.store import Store
from tests.postgres import PASSWORD
from tests.schemas.samples import contents, forum


def test_a_workspace_is_copied_whole_and_carries_on(url, chaintree, workspace):
    with workspace.store() as source:
        source.write([forum()])
        source.forget(author="thaddeus")
        crawl_state.start_runs(source.database, {"forum": "https://forum.example/"})
        result = chaintree("copy", url)
        assert "Copied 1 review, 1 thread, 2 comments" in result.stderr
        with Store(url) as target:
            assert contents(target) == contents(source)
            assert list(target.thread_digests()) == list(source.thread_digests())
            assert crawl_state.last_runs(target.database) == crawl_state.last_runs(source.database)
            assert target.write([forum()]).changed == 0
            assert target.write([forum("other")]).reviews.new == 1

    again = chaintree("copy", url)
    assert again.exit_code == 1
    assert "is not empty" in again.stderr
    assert PASSWORD not in result.output + again.output
