/* ISA-L's side of `make bench ONLY=erasure`; see ops/examples/erasure_speed.rs for the interface. */

#include <isa-l/erasure_code.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_CHUNKS = 256, MOST_DATA = 1 << 20, TABLE_BYTES = 32 };

static _Alignas(64) unsigned char stripe[2 * MOST_DATA];
static _Alignas(64) unsigned char tables[TABLE_BYTES * MOST_CHUNKS * MOST_CHUNKS];
static unsigned char matrix[MOST_CHUNKS * MOST_CHUNKS];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    int k = argc == 4 ? atoi(argv[1]) : 0, m = argc == 4 ? atoi(argv[2]) : 0;
    if (m < 1 || k < m || k > MOST_CHUNKS - m) {
        fputs("usage: erasure K M REPEATS < DATA, with M from 1 to K\n", stderr);
        return 2;
    }
    int len = fread(stripe, 1, MOST_DATA, stdin) / k;
    unsigned char *chunks[MOST_CHUNKS];
    for (int index = 0; index < k + m; index++)
        chunks[index] = stripe + index * len;
    gf_gen_cauchy1_matrix(matrix, k + m, k);
    ec_init_tables(k, m, matrix + k * k, tables);

    double began = now();
    for (long left = atol(argv[3]); left > 0; left--)
        ec_encode_data(len, k, m, tables, chunks, chunks + k);
    printf("%.9f ", now() - began);
    for (int at = 0; at < m * len; at++)
        printf("%02x", chunks[k][at]);
    puts(" ISA-L");
    return 0;
}
