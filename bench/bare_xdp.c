/* The least that sends through AF_XDP in copy mode, for `make bench ONLY=replay`.
 *
 * The frames lie in the kernel's reach from the start, so a thread only writes descriptors and wakes it.
 * As in `replay`, the threads have a socket and a share of the processors each, and here all use queue 0. */

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <linux/if_xdp.h>
#include <net/if.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FRAME_BYTES = 64, MOST_FRAMES = 1 << 15, CHUNK = 4096, RING = 4096, BURST = 256 };
enum { MOST_THREADS = 8, MOST_LOOPS = 1000, MOST_SECONDS = 120, BIND_TRIES = 500 };
enum { TX_BUDGET_OPTION = 9 }; /* Since Linux 6.17 one call may send more than 32 frames. */

struct ring {
    _Atomic unsigned *producer, *consumer;
    void *entries;
};

static _Alignas(CHUNK) unsigned char frames[MOST_FRAMES][FRAME_BYTES];
static int frame_count, threads, loops;
static struct ring completions;
static pthread_mutex_t completions_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sender {
    pthread_t thread;
    int socket;
    struct ring ring;
} senders[MOST_THREADS];

static int set_number(int socket, int option, int number)
{
    return setsockopt(socket, SOL_XDP, option, &number, sizeof number);
}

static struct ring map_ring(int socket, int option)
{
    struct xdp_mmap_offsets all;
    socklen_t size = sizeof all;
    if (set_number(socket, option, RING) || getsockopt(socket, SOL_XDP, XDP_MMAP_OFFSETS, &all, &size))
        err(1, "cannot make a ring");
    int is_tx = option == XDP_TX_RING;
    struct xdp_ring_offset at = is_tx ? all.tx : all.cr;
    size_t bytes = at.desc + RING * (is_tx ? sizeof(struct xdp_desc) : sizeof(__u64));
    off_t place = is_tx ? XDP_PGOFF_TX_RING : XDP_UMEM_PGOFF_COMPLETION_RING;
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, socket, place);
    if (start == MAP_FAILED)
        err(1, "cannot map a ring");
    return (struct ring){(void *)(start + at.producer), (void *)(start + at.consumer), start + at.desc};
}

static void open_sender(struct sender *sender, unsigned interface)
{
    struct sockaddr_xdp address = {.sxdp_family = AF_XDP, .sxdp_ifindex = interface, .sxdp_flags = XDP_COPY};
    int own = sender->socket = socket(AF_XDP, SOCK_RAW, 0);
    if (own < 0)
        err(1, "cannot open an AF_XDP socket");
    if (sender == senders) {
        struct xdp_umem_reg memory = {.addr = (size_t)frames, .len = sizeof frames, .chunk_size = CHUNK};
        if (setsockopt(own, SOL_XDP, XDP_UMEM_REG, &memory, sizeof memory) || set_number(own, XDP_UMEM_FILL_RING, 1))
            err(1, "cannot register the frames");
        completions = map_ring(own, XDP_UMEM_COMPLETION_RING);
    } else {
        address.sxdp_flags = XDP_SHARED_UMEM;
        address.sxdp_shared_umem_fd = senders->socket;
    }
    sender->ring = map_ring(own, XDP_TX_RING);
    /* The kernel frees a queue a little after the program that had it has ended. */
    for (int tries = 1; bind(own, (struct sockaddr *)&address, sizeof address); tries++, usleep(2000))
        if (errno != EBUSY || tries == BIND_TRIES)
            err(1, "cannot bind");
    set_number(own, TX_BUDGET_OPTION, RING);
}

static void take_share(int seat)
{
    cpu_set_t allowed, share;
    CPU_ZERO(&share);
    if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < threads)
        return;
    for (int one = 0, place = 0; one < CPU_SETSIZE; one++)
        if (CPU_ISSET(one, &allowed) && place++ % threads == seat)
            CPU_SET(one, &share);
    sched_setaffinity(0, sizeof share, &share);
}

static void flush(struct sender *sender, unsigned written)
{
    *sender->ring.producer = written;
    while (*sender->ring.consumer != written) {
        if (sendto(sender->socket, NULL, 0, MSG_DONTWAIT, NULL, 0) < 0 && errno != EAGAIN)
            err(1, "cannot send");
        if (*completions.producer - *completions.consumer >= RING / 2) {
            pthread_mutex_lock(&completions_lock);
            *completions.consumer = *completions.producer;
            pthread_mutex_unlock(&completions_lock);
        }
    }
}

static void *send_share(void *argument)
{
    struct sender *sender = argument;
    struct xdp_desc *descriptors = sender->ring.entries;
    int seat = sender - senders;
    unsigned written = 0;
    take_share(seat);
    for (int loop = 0; loop < loops; loop++)
        for (int index = seat; index < frame_count; index += threads) {
            descriptors[written++ % RING] = (struct xdp_desc){.addr = index * FRAME_BYTES, .len = FRAME_BYTES};
            if (written % BURST == 0)
                flush(sender, written);
        }
    flush(sender, written);
    return NULL;
}

int main(int argc, char **argv)
{
    threads = argc == 5 ? atoi(argv[2]) : 0;
    loops = argc == 5 ? atoi(argv[3]) : 0;
    if (threads < 1 || threads > MOST_THREADS || loops < 0 || loops > MOST_LOOPS)
        errx(2, "usage: bare_xdp INTERFACE THREADS LOOPS FILE, where FILE is frames of %d bytes", FRAME_BYTES);
    unsigned interface = if_nametoindex(argv[1]);
    FILE *file = interface ? fopen(argv[4], "rb") : NULL;
    if (!file)
        err(2, "%s", interface ? argv[4] : argv[1]);
    frame_count = fread(frames, FRAME_BYTES, MOST_FRAMES, file);

    alarm(MOST_SECONDS);
    for (int seat = 0; seat < threads; seat++)
        open_sender(&senders[seat], interface);
    for (int seat = 0; seat < threads; seat++)
        if ((errno = pthread_create(&senders[seat].thread, NULL, send_share, &senders[seat])))
            err(1, "cannot start a thread");
    for (int seat = 0; seat < threads; seat++)
        pthread_join(senders[seat].thread, NULL);
    return 0;
}
