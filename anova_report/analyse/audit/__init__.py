"""The audit of SST = SSR + SSE for any predictions."""
