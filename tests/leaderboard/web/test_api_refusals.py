def test_the_description_says_which_bodies_refuse_unknown_fields(client, db):
    schemas = client.get("/api/v1/schema/").json()["components"]["schemas"]
    assert schemas["EndpointInput"]["additionalProperties"] is False
    assert "additionalProperties" not in schemas["SubmissionOutput"]
    assert not [key for schema in schemas.values() for key in schema if key.startswith("x-")]
