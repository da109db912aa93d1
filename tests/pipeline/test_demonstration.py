from tests.workspaces import build_times


def test_the_demo_crawls_builds_and_says_that_it_is_invented(chaintree, workspace):
    result = chaintree("demo")
    assert result.stdout == f"{workspace.reports / 'index.html'}\n", result.output
    page = (workspace.reports / "index.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("is invented", "transmission", "Tree CRF", "Chain CRF"))
    before = build_times(workspace.root)
    assert chaintree("demo").exit_code == 0
    assert build_times(workspace.root) == before


def test_the_demo_stays_out_of_real_data(chaintree, built):
    before = (built / "chaintree.db").read_bytes()
    result = chaintree("demo")
    assert result.exit_code == 1
    assert "holds your own data" in result.stderr
    assert (built / "chaintree.db").read_bytes() == before
