from particles.interop.gl import RawGL


def test_a_fence_is_passed_and_stamps_lie_in_order_on_the_clock(gl):
    raw = RawGL(gl)
    queries = raw.new_queries(2)
    before = raw.now_ns()
    for query in queries:
        raw.stamp(query)
    fence = raw.fence()
    assert raw.wait(fence, 10**10)
    raw.finish()
    first, second = map(raw.stamp_ns, queries)
    assert before <= first <= second <= raw.now_ns()
    raw.delete_fence(fence)
    raw.delete_queries(queries)
    assert gl.error == "GL_NO_ERROR"
