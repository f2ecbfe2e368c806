/* Whose code something is. Reports pass over a library's frames to the user's, and a few checks trust what
 * CUB and Thrust do. */
#ifndef WS_BASE_LIBRARY_H
#define WS_BASE_LIBRARY_H

enum ws_library {
    WS_NO_LIBRARY,
    WS_CUB_OR_THRUST,
    WS_OTHER_LIBRARY, /* The rest of the CUDA toolkit, the C++ library, and the system's headers. */
};

enum ws_library ws_library_of_file(const char *path);

/* By the outermost namespace of a mangled name. Template arguments and parameters play no part. */
enum ws_library ws_library_of_function(const char *name);

#endif
