/* One end of the connection between a session and the `warpsim` command: a Unix socket in a private folder.
 * A message that was sent is with the kernel, so it arrives even if the sender then crashes. */
#ifndef WS_TOOLS_CHANNEL_H
#define WS_TOOLS_CHANNEL_H

#include "tools/message.h"

/* Holds the socket's path. */
#define WS_CHANNEL_VARIABLE "WARPSIM_CHANNEL"

struct ws_channel {
    int socket; /* -1 when closed. */
    struct ws_text outgoing, incoming;
    size_t decoded; /* Bytes of `incoming`. */
};

/* These return a socket, or -1 with errno set. A listener never blocks. */
int ws_channel_listen(const char *path);
int ws_channel_connect(const char *path);

bool ws_channel_send(struct ws_channel *channel, const struct ws_message *message);

/* Takes what has arrived, waiting for the first byte. Returns false once the other end has closed. */
bool ws_channel_fill(struct ws_channel *channel);
enum ws_decoding ws_channel_next(struct ws_channel *channel, struct ws_message_store *store,
                                 struct ws_message *message);

/* Waits for a whole message. */
bool ws_channel_receive(struct ws_channel *channel, struct ws_message_store *store,
                        struct ws_message *message);

void ws_channel_close(struct ws_channel *channel);

#endif
