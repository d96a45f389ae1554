"""The vector projection: the model, its cache, and Qdrant embedded or remote."""
