import json

import pytest

from scraping.contract.bundles import encode_payload, pack, unpack
from scraping.contract.hashing import digest


@pytest.mark.parametrize("value", ["Zürich\n\u2028", "half a \ud83d", 10**30, {"b": [1.5, None]}])
def test_it_gives_back_whatever_a_vendors_json_held(value):
    payload = encode_payload({"value": value})

    [body] = unpack(pack({digest(payload): payload})).values()

    assert json.loads(body) == {"value": value}


def test_it_sees_no_change_in_the_order_of_keys():
    assert encode_payload({"a": 1, "b": 2}) == encode_payload({"b": 2, "a": 1})


def test_it_leaves_out_a_payload_that_does_not_fit_its_address():
    assert unpack(pack({digest(b"1"): b"1", digest(b"2"): b"3"})) == {digest(b"1"): b"1"}
