"""What other programs and pages get from the API."""

import json

from starlette.testclient import TestClient

from clesearch.serve.app import make_app
from clesearch.serve.catalogue import Catalogue


def test_api_answers_as_the_command_and_only_to_allowed_origins(cli, index):
    origin = "https://example.org"
    with TestClient(make_app(Catalogue([index]), origins=[origin]), "http://localhost") as client:
        asked = {"q": "dog -cat", "k": 3, "offset": 2, "filter": "language=de"}
        reply = client.get("/api/search", params=asked, headers={"Origin": origin})
        printed = cli("search", index=index, query="dog -cat", hits=3, offset=2, filter="language=de", json=True).out
        assert reply.json() == json.loads(printed) and [hit["rank"] for hit in reply.json()["hits"]] == [3, 4, 5]
        assert reply.headers["Access-Control-Allow-Origin"] == origin
        refused = client.get("/api/search?q=dog&filter=colour=red", headers={"Origin": "https://example.com"})
        assert refused.status_code == 400 and "colour" in refused.text
        assert "Access-Control-Allow-Origin" not in refused.headers
