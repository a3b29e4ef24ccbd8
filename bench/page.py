"""What the manual shows of the scoreboard: a title for each line, and the labels of its rows."""

SHORT = r"0\.\.9 under 20"
MIDDLE = r"(0\.\.9 under (225|2250)|requests.*)"

#: By table. Only large rows are shown.
TABLES = {
    "jobs": {
        "Mixture of experts": "experts/",
        "Batching requests": "batching/",
        "Graph layer": "graph_layer/",
        "Group-by": "group_by/",
        "Equi-join": "join/",
    },
    "segments": {
        "Repeat 4-byte values by counts": "expand/eager/int32/",
        "Repeat bytes by counts": "expand/eager/uint8/",
        "Number the items of each segment": "make_segment_rank_iterator/copy/int32/",
        "Gather intervals": "make_interval_iterator/copy/int32/",
        "Pad to a matrix": "make_padded_iterator/copy/int32/",
        "Group equal keys": "segments_from_keys/eager/int32/",
    },
    "fold": {
        "Sum each segment": "reduce_segments/eager/float32/",
        "Scan each segment": "inclusive_scan_segments/eager/float32/",
        "Sum each row": "reduce_rows/eager/float32/",
        "Sum each column": "reduce_columns/eager/float32/",
        "Embedding bag": "reduce_row_segments/eager/float32, gathered/",
    },
    "composed": {
        "Sparse matrix times vector, near the diagonal": "sparse_product/.*diagonal/",
        "The same, in a band of 8192": "sparse_product/.*band",
        "Weights and colours along rays": "rays/",
        "Filter 4 columns, then each event's best pair": "events/",
        "The update of k-means": "k_means/",
        "Group by up to 256 ids": "group_by_ids/eager/int32/(8|256) ",
        "Group by 1000 to 10^6 ids": r"group_by_ids/eager/int32/\d{4,} ",
    },
    "matrix": {
        "Add a vector to every row": "transform_with_row/eager/float32/",
        "Add a vector to every column": "transform_with_column/eager/float32/",
        "Transpose": "make_transpose_iterator/copy/float32/",
        "Gather rows": "make_row_gather_iterator/copy/float32/",
    },
    "sort": {
        "Sort pairs": "soa_sort_by_key/eager/(int32|int64|float64)/1 column/",
        "Sort a key and 8 columns": "soa_sort_by_key/eager/int32/8 columns/",
        "Argsort by three keys": "argsort/eager/3 columns/",
        "Sort pairs within segments": "sort_segments_by_key/eager/int32/",
    },
    "select": {
        "Top 8 of short rows": r"top_k_segments/eager/float32/rows of (64|128|256),",
        "Top-k of rows of 1000": r"top_k_segments/eager/float32/rows of 1000,",
        "Top 50 or 256 of long rows": r"top_k_segments/.*/rows of \d{5,}, top (50|256), bell",
        "Top 2048 of long rows": r"top_k_segments/.* top 2048,",
        "Top 40 of ragged segments": r"top_k_segments/.* top 40,",
        "Top 50 of hard keys": r"top_k_segments/.* top 50, (?!bell)",
        "Medians": "nth_segments/",
    },
    "wrap": {
        "Sums in segments of 5 items": f"wrap_scan/eager/int32/{SHORT}/",
        "Sums in segments of 50 to 500": f"wrap_scan/eager/int32/{MIDDLE}/",
        "Sums in segments of 11,000": r"wrap_scan/eager/int32/0\.\.9 under 50000/",
        "Sums of signed items": r"wrap_scan/eager/int32/-3\.\.9",
        "Sums of doubles": "wrap_scan/eager/float64/",
        "Sums of floats": "wrap_scan/eager/float32/(mean|exponential|long gaps)",
        "Floats that need the loop": "wrap_scan/eager/float32/(all 1|some negative)",
        "Batches under the padded rule": "wrap_padded/",
        "Batches under the user's rule": "greedy_segments/",
    },
}

#: The README's table.
HEADLINES = {
    "Repeat values by counts": r"expand/eager/int32/1\.\.9/",
    "A prefix sum that restarts": r"wrap_scan/eager/int32/0\.\.9 under 225/",
    "Add a vector to every row": "transform_with_row/eager/float32/width 1000/",
    "Sort a key and 8 columns": "soa_sort_by_key/eager/int32/8 columns/",
    "Top 50 of a vocabulary": "top_k_segments/.*/rows of 128256, top 50, bell/",
    "Mixture of experts: dispatch and combine": "experts/job/float32/8 of 64",
    "Batch, pad and unpad requests": "batching/",
    "A graph attention layer": "graph_layer/",
}

#: The small calls that are not eager, by interface.
SMALL_JOBS = {
    "pipeline": "Build from offsets and sum, under a pipeline",
    "graph": "The same, as a graph",
}

#: Each with its reason.
LOSSES = {
    "Sums and argmax of long segments": (
        r"(reduce|argmax)_segments/eager/float32/1\.\.9999/",
        "Building `segments` waits for the total and writes an index; keep it for the next call",
    ),
    "Segments from the sorted ids of long segments": (
        r"segments_from_sorted_ids/eager/int32/1\.\.9999/",
        "We read every id, to refuse those out of order; the peer only searches",
    ),
    "Transposing a narrow matrix of halves": (
        "make_transpose_iterator/copy/float16/width 3/",
        "Tiles move 2-byte elements one at a time",
    ),
    "Sorting keys alone in segments of up to 99": (
        r"sort_segments/eager/int32/1\.\.99/",
        "Each key counts those before it, a method chosen for keys with values",
    ),
    "A sort under a comparator": (
        "soa_sort/eager/int32/comparator/",
        "Our merge sort checks that it loses no row before it writes",
    ),
    "A sort of float or 2-byte keys alone": (
        "soa_sort/eager/(float32|int16)/",
        "Looking for NaNs and unused bits takes a pass, and saves none",
    ),
    "Permuting one column": (
        "soa_permute/eager/int32/1 column/",
        "We check the indices and copy the column back; a gather writes elsewhere",
    ),
}
