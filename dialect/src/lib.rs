//! Two profiles compared, and frames translated between them.
