"""Facts found by themselves: what is stored of them, and its counts by hop, kind and change."""
