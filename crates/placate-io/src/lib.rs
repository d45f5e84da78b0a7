//! Reads the tables and graphs that placate fits, and writes its results.
