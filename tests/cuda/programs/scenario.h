// A test program is a table of scenarios. Its argument chooses one, which prints what it observes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

// Prints a call with its result, and clears the thread's last error.
#define SHOW(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), (void)cudaGetLastError())
#define SHOW_LAUNCH(...) \
    ((__VA_ARGS__), (void)printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define MUST(...) ((__VA_ARGS__) == cudaSuccess ? (void)0 : (void)printf("%s failed\n", #__VA_ARGS__))

struct Scenario {
    const char *name;
    void (*run)();
};

#define SCENARIO(function) (Scenario{#function, function})
// A bug and its repair, as one template.
#define TWINS(name) (Scenario{#name, name<false>}), (Scenario{#name "_fixed", name<true>})
// A file lists its scenarios at its end. Files can be built alone, or together as one program.
#define SCENARIOS(...) \
    [[maybe_unused]] static const bool JOIN(are_listed_, __COUNTER__) = list_scenarios({__VA_ARGS__});
#define JOIN(name, number) PASTE(name, number)
#define PASTE(name, number) name##number

static Scenario scenarios[256];
static size_t scenario_count;

static bool list_scenarios(std::initializer_list<Scenario> more)
{
    for (const Scenario &scenario : more)
        scenarios[scenario_count++] = scenario;
    return true;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < scenario_count; i++) {
        if (argc == 2 && !strcmp(argv[1], scenarios[i].name))
            return scenarios[i].run(), 0;
    }
    return 2;
}

template <typename T> T *device_array(size_t count)
{
    T *array = nullptr;
    MUST(cudaMalloc(&array, count * sizeof(T)));
    MUST(cudaMemset(array, 0, count * sizeof(T)));
    return array;
}

template <typename T> T fetch(const T *device_value)
{
    T value{};
    MUST(cudaMemcpy(&value, device_value, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}
