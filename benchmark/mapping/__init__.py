"""SpatialScout: explore a room and say where its objects are."""
