def test_the_shipped_model_meets_its_figures_on_real_reviews(shared):
    from benchmarks.opinions import cars
    from pipeline.opinions.finder import OpinionFinder

    scores = cars(OpinionFinder(), dev=False)[-1]
    assert scores["reviews"] == "300 all"
    assert scores["topic_f1"] > 0.62
    assert scores["complaint_f1"] > 0.48
    assert scores["level"] > 0.68
