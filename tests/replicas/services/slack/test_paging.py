from soundstage_replicas.services.slack.paging import page_by_key


def test_a_deletion_between_pages_skips_nothing():
    first, cursor = page_by_key("letter", list("abcd"), str, None, 2)
    assert (first, page_by_key("letter", list("bcd"), str, cursor, 2)) == (["a", "b"], (["c", "d"], None))
