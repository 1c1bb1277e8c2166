"""Word similarity, and the OVC paper's tables that rest on it: OSS, d, TVS and q."""
