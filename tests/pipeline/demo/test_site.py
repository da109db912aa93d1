from pipeline.demo import inventing
from pipeline.demo.site import serve
from pipeline.gathering.crawling import crawl_urls


def test_the_spider_recovers_all_that_was_invented(workspace):
    with serve() as urls:
        assert all(result.ok and not result.incomplete for result in crawl_urls(workspace, urls))
    with workspace.store() as store:
        discussions, reviews = list(store.discussions()), [stored.review for stored in store.reviews()]

    def facts(posts):
        return {(it.id, it.parent_id, it.author, it.created, it.score, it.moderation, it.cut) for it in posts}

    assert len(discussions) >= 40
    assert facts(post for it in discussions for post in it.comments) == facts(
        post for thread in inventing.threads() for post in thread
    )
    invented = [
        it for car in inventing.CARS for year in inventing.YEARS for it in inventing.reviews(*car, year)
    ]
    assert sorted(review._replace(id=None, url=None) for review in reviews) == sorted(invented)
    assert {discussion.site for discussion in discussions} == {"invented-news.example"}
