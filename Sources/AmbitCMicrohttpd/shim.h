#include <errno.h>
#include <microhttpd.h>
#include <sys/socket.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// Swift names these cases differently from one release of the library to the next.
static const enum MHD_Result ambit_proceed = MHD_YES;
static const enum MHD_Result ambit_hang_up = MHD_NO;
static const enum MHD_ValueKind ambit_headers = MHD_HEADER_KIND;
static const enum MHD_ValueKind ambit_parameters = MHD_GET_ARGUMENT_KIND;
static const enum MHD_ResponseMemoryMode ambit_copy_body = MHD_RESPMEM_MUST_COPY;
static const enum MHD_ConnectionNotificationCode ambit_opened = MHD_CONNECTION_NOTIFY_STARTED;

// Swift cannot call variadic functions.
static inline struct MHD_Daemon *ambit_start_daemon(
    int listener, MHD_AccessHandlerCallback handler, MHD_RequestCompletedCallback completed,
    MHD_NotifyConnectionCallback notify, void *context, unsigned connection_limit, unsigned idle_seconds
) {
    return MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC, 0, NULL, NULL,
        handler, context, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, completed, context,
        MHD_OPTION_CONNECTION_LIMIT, connection_limit, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)(256 * 1024), MHD_OPTION_THREAD_STACK_SIZE, (size_t)(4 << 20),
        MHD_OPTION_NOTIFY_CONNECTION, notify, context, MHD_OPTION_END);
}

// Each connection has a thread. glibc would spread them over eight heaps a core, each of which keeps its peak for good.
static inline void ambit_limit_heaps(int count) {
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, count);
#endif
}

static inline int ambit_socket(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    return info ? info->connect_fd : -1;
}

// Whether the other end has closed the socket. The library does not look while a request is being answered.
static inline int ambit_is_disconnected(int socket) {
    char byte;
    ssize_t count = recv(socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno == ECONNRESET);
}
