//! Training codec models.
