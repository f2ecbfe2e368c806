#include "tools/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Programs take low descriptors for granted, and shells close or replace them by number. */
enum { OUT_OF_THE_WAY = 700 };

static bool make_address(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    return (size_t)snprintf(address->sun_path, sizeof address->sun_path, "%s", path) <
           sizeof address->sun_path;
}

static int abandon(int descriptor)
{
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

int ws_channel_listen(const char *path)
{
    struct sockaddr_un address;
    int listener =
        make_address(path, &address) ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (listener < 0)
        return -1;
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, SOMAXCONN) != 0)
        return abandon(listener);
    return listener;
}

int ws_channel_connect(const char *path)
{
    struct sockaddr_un address;
    int low = make_address(path, &address) ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (low < 0)
        return -1;
    if (TEMP_FAILURE_RETRY(connect(low, (struct sockaddr *)&address, sizeof address)) != 0)
        return abandon(low);
    int high = fcntl(low, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (high < 0)
        return low;
    close(low);
    return high;
}

bool ws_channel_send(struct ws_channel *channel, const struct ws_message *message)
{
    struct ws_text *bytes = &channel->outgoing;
    bytes->length = 0;
    ws_message_encode(message, bytes);
    for (size_t sent = 0; sent < bytes->length;) {
        ssize_t size = TEMP_FAILURE_RETRY(
            send(channel->socket, bytes->chars + sent, bytes->length - sent, MSG_NOSIGNAL));
        if (size < 0)
            return false;
        sent += size;
    }
    return true;
}

bool ws_channel_fill(struct ws_channel *channel)
{
    struct ws_text *bytes = &channel->incoming;
    if (channel->decoded) {
        bytes->length -= channel->decoded;
        memmove(bytes->chars, bytes->chars + channel->decoded, bytes->length);
        channel->decoded = 0;
    }
    char chunk[1 << 14];
    ssize_t size = TEMP_FAILURE_RETRY(recv(channel->socket, chunk, sizeof chunk, 0));
    if (size > 0)
        ws_text_append(bytes, chunk, size);
    return size > 0;
}

enum ws_decoding ws_channel_next(struct ws_channel *channel, struct ws_message_store *store,
                                 struct ws_message *message)
{
    return ws_message_decode(&channel->incoming, &channel->decoded, store, message);
}

bool ws_channel_receive(struct ws_channel *channel, struct ws_message_store *store,
                        struct ws_message *message)
{
    enum ws_decoding decoding;
    while ((decoding = ws_channel_next(channel, store, message)) == WS_INCOMPLETE) {
        if (!ws_channel_fill(channel))
            return false;
    }
    return decoding == WS_DECODED;
}

void ws_channel_close(struct ws_channel *channel)
{
    if (channel->socket >= 0)
        close(channel->socket);
    ws_text_free(&channel->outgoing);
    ws_text_free(&channel->incoming);
    *channel = (struct ws_channel){.socket = -1};
}
