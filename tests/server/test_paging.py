def test_a_continue_token_expires_by_the_clusters_clock(fake_cluster, http):
    def page(token=""):
        return http.send("GET", f"/api/v1/namespaces?limit=1&continue={token}")

    first = page().body
    fake_cluster.clock.advance(200)
    second = page(first["metadata"]["continue"]).body
    fake_cluster.clock.advance(200)
    expired = page(second["metadata"]["continue"])
    assert (expired.code, expired.body["reason"]) == (410, "Expired")

    third = page(expired.body["metadata"]["continue"]).body
    assert [each["items"][0] for each in (first, second, third)] == http.call("GET", "/api/v1/namespaces")["items"][:3]
