// Stream capture: what it records, and what it refuses.
#include <functional>
#include <thread>

#include "graph_shape.h"

static int status_of(cudaStream_t stream)
{
    cudaStreamCaptureStatus status;
    cudaError_t error = cudaStreamIsCapturing(stream, &status);
    cudaGetLastError();
    return error ? -error : status;
}

static void end(cudaStream_t stream)
{
    cudaGraph_t graph = nullptr;
    printf("  status %d, ", status_of(stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    if (graph)
        print_shape(graph);
}

static void capture_forks()
{
    cudaStream_t a = new_stream(), b = new_stream(), c = new_stream();
    cudaEvent_t fork = new_event(), join = new_event();
    int *cells = device_array<int>(3), pageable[3] = {}, seed = 1;
    MUST(cudaDeviceSynchronize());
    cudaGraph_t graph;
    MUST(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    MUST(cudaMemcpyAsync(cells, &seed, sizeof seed, cudaMemcpyHostToDevice, a));
    MUST(cudaEventRecord(fork, a));
    for (cudaStream_t side : {b, c}) {
        MUST(cudaStreamWaitEvent(side, fork));
        add<<<1, 1, 0, side>>>(cells + 1 + (side == c), 3);
    }
    add<<<1, 1, 0, a>>>(cells, 5);
    MUST(cudaMemsetAsync(cells, 0, 0, a));
    VALUE(status_of(b));
    for (cudaStream_t side : {b, c, c}) {
        MUST(cudaEventRecord(join, side));
        MUST(cudaStreamWaitEvent(a, join));
    }
    MUST(cudaStreamWaitEvent(a, fork));
    MUST(cudaMemcpyAsync(pageable, cells, sizeof pageable, cudaMemcpyDeviceToHost, a));
    MUST(cudaLaunchHostFunc(
        a, [](void *p) { printf("%d %d\n", *(int *)p, ((int *)p)[2]); }, pageable));
    MUST(cudaStreamEndCapture(a, &graph));
    VALUE(status_of(b));
    print_shape(graph);
    cudaGraphExec_t exec = instantiate(graph);
    for (seed = 10; seed < 13; seed++)
        launch_and_wait(exec, b);
}

static void capture_editing()
{
    cudaStream_t stream = new_stream();
    cudaEvent_t event = new_event();
    int *cell = device_array<int>(1);
    MUST(cudaDeviceSynchronize());
    cudaGraph_t graph, seen;
    cudaGraphNode_t root, extra;
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *tips;
    size_t count;
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphAddEmptyNode(&root, graph, nullptr, 0));
    MUST(cudaStreamBeginCaptureToGraph(stream, graph, &root, nullptr, 1, cudaStreamCaptureModeRelaxed));
    add<<<1, 1, 0, stream>>>(cell, 1);
    MUST(cudaStreamGetCaptureInfo(stream, &status, nullptr, &seen, &tips, nullptr, &count));
    printf("%d %d %zu\n", status, seen == graph, count);
    MUST(cudaGraphAddEmptyNode(&extra, seen, tips, count));
    MUST(cudaStreamUpdateCaptureDependencies(stream, &extra, nullptr, 1, cudaStreamSetCaptureDependencies));
    MUST(cudaStreamUpdateCaptureDependencies(stream, &root, nullptr, 1, cudaStreamAddCaptureDependencies));
    MUST(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    MUST(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    add<<<1, 1, 0, stream>>>(cell, 2);
    MUST(cudaStreamEndCapture(stream, &seen));
    print_shape(seen);
    launch_and_wait(instantiate(graph), stream);
    VALUE(fetch(cell));
}

// Each thread captures its own default stream while the others do.
static void capture_threads()
{
    int *cells = device_array<int>(4), results[4];
    MUST(cudaDeviceSynchronize());
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        threads.emplace_back([=] {
            for (int round = 0; round < 5; round++) {
                cudaGraph_t graph;
                MUST(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
                add<<<1, 1, 0, cudaStreamPerThread>>>(cells + i, i + round);
                MUST(cudaStreamEndCapture(cudaStreamPerThread, &graph));
                launch_and_wait(instantiate(graph), cudaStreamPerThread);
            }
        });
    }
    for (std::thread &thread : threads)
        thread.join();
    MUST(cudaMemcpy(results, cells, sizeof results, cudaMemcpyDeviceToHost));
    printf("%d %d %d %d\n", results[0], results[1], results[2], results[3]);
}

static void ignore(cudaStream_t, cudaError_t, void *)
{
}

static void bad_captures()
{
    const auto global = cudaStreamCaptureModeGlobal;
    cudaStream_t a = new_stream(), b = new_stream();
    cudaEvent_t event = new_event(), outside = new_event(), fresh = new_event();
    int *cell = device_array<int>(1);
    MUST(cudaDeviceSynchronize());
    cudaGraph_t graph;
    float time;
    MUST(cudaEventRecord(outside, b));
    auto begin = [&] {
        MUST(cudaStreamBeginCapture(a, global));
        add<<<1, 1, 0, a>>>(cell, 1);
        MUST(cudaEventRecord(event, a));
    };
#define DURING(...) (begin(), __VA_ARGS__, end(a))
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, global));
    SHOW(cudaStreamBeginCapture(a, (cudaStreamCaptureMode)3));
    SHOW(cudaStreamEndCapture(a, &graph));
    SHOW(cudaStreamUpdateCaptureDependencies(a, nullptr, nullptr, 0, 0));
    SHOW(cudaEventRecordWithFlags(fresh, a, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(a, fresh, cudaEventWaitExternal));
    DURING(SHOW(cudaStreamBeginCapture(a, global)));
    DURING(SHOW(cudaStreamSynchronize(a)), SHOW(cudaMemsetAsync(cell, 0, 4, a)),
           SHOW(cudaEventRecord(event, a)), SHOW(cudaStreamSynchronize(a)),
           SHOW(cudaStreamWaitEvent(b, event)), VALUE(status_of(b)));
    DURING(SHOW(cudaStreamQuery(a)));
    DURING(SHOW(cudaEventQuery(event)));
    DURING(SHOW(cudaEventSynchronize(event)));
    DURING(SHOW(cudaEventElapsedTime(&time, outside, event)));
    SHOW(cudaEventQuery(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaStreamWaitEvent(b, event));
    DURING(SHOW(cudaStreamWaitEvent(a, outside)));
    DURING(SHOW(cudaStreamWaitEvent(a, fresh)));
    DURING(SHOW(cudaStreamWaitEvent(cudaStreamLegacy, event)));
    DURING(SHOW(cudaStreamAddCallback(a, ignore, nullptr, 0)));
    DURING(SHOW_LAUNCH(add<<<1, 2000, 0, a>>>(cell, 1)));
    DURING(SHOW(cudaFreeAsync(cell, a)));
    DURING(MUST(cudaStreamWaitEvent(b, event)));
    DURING(MUST(cudaStreamWaitEvent(b, event)), SHOW(cudaMemsetAsync(cell, 0, 4, b)));
    VALUE(status_of(b));
    DURING(MUST(cudaStreamWaitEvent(b, event)), SHOW(cudaStreamEndCapture(b, &graph)));
    DURING(MUST(cudaStreamBeginCapture(b, global)), SHOW(cudaStreamWaitEvent(b, event)), end(b));
    DURING(std::thread([&] { SHOW(cudaStreamEndCapture(a, &graph)); }).join());

    MUST(cudaStreamBeginCapture(b, global));
    add<<<1, 1, 0, b>>>(cell, 1);
    MUST(cudaStreamEndCapture(b, &graph));
    cudaGraphExec_t exec = instantiate(graph);
    DURING(SHOW(cudaGraphLaunch(exec, a)));

    MUST(cudaStreamCreate(&a));
    DURING(VALUE(status_of(cudaStreamLegacy)));
    DURING(SHOW_LAUNCH(add<<<1, 1>>>(cell, 1)));
    DURING(SHOW(cudaMemcpy(&time, cell, 4, cudaMemcpyDeviceToHost)));
    DURING(SHOW(cudaStreamSynchronize(cudaStreamLegacy)));
}

// For each call: its error and the capture's status, in each mode, from the capturing thread and another.
static void capture_modes()
{
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaEvent_t event = new_event();
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaGraph_t empty, graph;
    MUST(cudaEventRecord(event, other));
    MUST(cudaGraphCreate(&empty, 0));
    MUST(cudaDeviceSynchronize());
    void *device, *pinned, *made;
    cudaArray_t array;
    cudaGraphExec_t exec;
    size_t size;
#define ATTEMPT(...)                              \
    {                                             \
#__VA_ARGS__, [&] { return __VA_ARGS__; } \
    }
    const std::pair<const char *, std::function<cudaError_t()>> attempts[] = {
        ATTEMPT(cudaMalloc(&made, 4)),
        ATTEMPT(cudaMallocHost(&made, 4)),
        ATTEMPT(cudaMallocManaged(&made, 4)),
        ATTEMPT(cudaMallocArray(&array, &format, 4)),
        ATTEMPT(cudaMallocAsync(&made, 4, other)),
        ATTEMPT(cudaHostRegister(malloc(8192), 4, 0)),
        ATTEMPT(cudaFree(device)),
        ATTEMPT(cudaFree(nullptr)),
        ATTEMPT(cudaFreeAsync(device, other)),
        ATTEMPT(cudaFreeHost(pinned)),
        ATTEMPT(cudaMemcpy(pinned, device, 4, cudaMemcpyDefault)),
        ATTEMPT(cudaMemcpyAsync(&size, device, 4, cudaMemcpyDefault, other)),
        ATTEMPT(cudaMemset(device, 0, 4)),
        ATTEMPT(cudaDeviceSynchronize()),
        ATTEMPT(cudaStreamSynchronize(other)),
        ATTEMPT(cudaStreamQuery(other)),
        ATTEMPT(cudaEventSynchronize(event)),
        ATTEMPT(cudaEventQuery(event)),
        ATTEMPT(cudaMemGetInfo(&size, &size)),
        ATTEMPT(cudaGraphInstantiate(&exec, empty)),
    };
    for (const auto &[text, attempt] : attempts) {
        printf("%s:", text);
        for (int way = 0; way < 7; way++) {
            MUST(cudaMalloc(&device, 4));
            MUST(cudaMallocHost(&pinned, 4));
            MUST(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)(way % 3)));
            auto run = [&, &attempt = attempt] {
                cudaStreamCaptureMode mode =
                    way == 6 ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal;
                MUST(cudaThreadExchangeStreamCaptureMode(&mode));
                printf(" %d", attempt());
                MUST(cudaThreadExchangeStreamCaptureMode(&mode));
            };
            way / 3 == 1 ? std::thread(run).join() : run();
            printf("/%d", status_of(stream));
            cudaStreamEndCapture(stream, &graph);
            MUST(cudaDeviceSynchronize());
        }
        printf("\n");
    }
}

SCENARIOS(SCENARIO(capture_forks), SCENARIO(capture_editing), SCENARIO(capture_threads),
          SCENARIO(bad_captures), SCENARIO(capture_modes))
