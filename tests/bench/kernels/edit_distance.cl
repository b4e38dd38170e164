#define LENGTH 32

// Levenshtein's distance from each word of a list to a query.
__kernel void edit_distance(__global int *distances, __global const uchar *words,
                            __global const int *lengths, __constant uchar *query, int query_length) {
    int word = get_global_id(0), row[LENGTH + 1];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int i = 0; i < lengths[word]; i++) {
        uchar letter = words[word * LENGTH + i];
        int diagonal = row[0]++;
        for (int j = 1; j <= query_length; j++) {
            int changed = diagonal + (letter != query[j - 1]);
            diagonal = row[j];
            row[j] = min(changed, min(diagonal, row[j - 1]) + 1);
        }
    }
    distances[word] = row[query_length];
}
