/* `--help` and the man page: the same tables and words, in two styles. */
#include "cli/about/about.h"

struct style {
    void (*heading)(struct ws_text *out, const char *title);
    void (*paragraph)(struct ws_text *out, const char *text);
    void (*entry)(struct ws_text *out, const char *term, const char *operands, const char *meaning);
    void (*example)(struct ws_text *out, const char *line, const char *meaning);
};

static const char purpose[] = "run CUDA programs on a CPU, and find their races, deadlocks and memory bugs";

static const char about_targets[] =
    "TARGET is an executable as nvcc built it, any command that starts such programs,\n"
    "`.cu` sources, a `.ptx` file, or capsules. Options may follow those files; the\n"
    "program's own arguments then follow `--`.";

static const char about_values[] =
    "A VALUE is a scalar (u32=1024), a buffer (f32[1024]=FILL), null, or a struct\n"
    "({u32=4,f32[16]=iota}). FILL is zeros, iota, random, random(LO,HI), undefined, a\n"
    "list of numbers, or a .npy, .bin or .txt file.";

static const char about_statuses[] =
    "The exit status is 66 for a finding, 125 if warpsim could not do the job, and\n"
    "otherwise the program's own.";

static const char about_manual[] =
    "The full manual is in share/doc/warpsim under the installation's prefix, and in\n"
    "docs/ of the source. Start with usage.md.";

/* A command's first example also stands in the overview. */
static const struct example {
    const char *command, *rest, *meaning;
} examples[] = {
    {"run", "./app 1024", "check a program as nvcc built it; -lineinfo gives source lines"},
    {"run", "app.cu -DN=64 -- 1024", "compile it first"},
    {"run", "--report warpsim.sarif -- ctest", "check every CUDA program that a command starts"},
    {"run", "flip.ptx --block 64 --arg 'f32[64]=iota' --arg 'f32[64]=zeros' --print 1",
     "launch a bare kernel, and print its second argument"},
    {"fuzz", "./app", "look for a failure that needs a rare schedule"},
    {"fuzz", "--kernel 'scan*' --time 60 ./app", "spend a minute on one kernel"},
    {"debug", "app.cu --nvcc-flag -G", "step through a kernel, with its local variables"},
    {"debug", "--ex 'break app.cu:42' --ex run ./app", "stop at a line"},
    {"capture", "--launch 3 -o capsules ./app", "save one launch as a file that runs by itself"},
    {"compare", "./app", "see why a real GPU gives another result"},
    {"profile", "--report app.html ./app", "write a heat map of the source"},
    {"merge", "--report all.sarif shard1.json shard2.json", "give one verdict for two machines' work"},
    {"parse", "./app", "list the kernels of a program, with their parameters"},
    {"explain", "race", "see what a kind of finding means"},
};

/* In the order in which they are shown. */
static const struct group {
    const char *title;
    enum ws_option_scope first, last;
} groups[] = {
    {"Options", WS_FOR_ANY, WS_FOR_PROGRAM},
    {"For work that is sized for a GPU (the report is then partial)", WS_FOR_LARGE_WORK, WS_FOR_LARGE_WORK},
    {"For tracing a `run`", WS_FOR_TRACE, WS_FOR_TRACE},
    {"For `fuzz`", WS_FOR_FUZZ, WS_FOR_FUZZ},
    {"For `debug`", WS_FOR_DEBUG, WS_FOR_DEBUG},
    {"For `profile`", WS_FOR_PROFILE, WS_FOR_PROFILE},
    {"For `capture`", WS_FOR_CAPTURE, WS_FOR_CAPTURE},
    {"For `compare`", WS_FOR_COMPARE, WS_FOR_COMPARE},
    {"For a `.cu` target", WS_FOR_CUDA, WS_FOR_CUDA},
    {"For a bare kernel (a `.ptx` file, or a `.cu` file with no `main`)", WS_FOR_LAUNCH, WS_FOR_LAUNCH},
};

static const struct variable {
    const char *name, *meaning;
} variables[] = {
    {"WARPSIM_CACHE", "where builds are kept (default: $XDG_CACHE_HOME/warpsim, or ~/.cache/warpsim)"},
    {"WARPSIM_BLAS", "the library for large cuBLAS products, or `none`"},
    {"WARPSIM_CUPTI", "the path of libcupti.so, for `capture --on gpu`"},
    {"NO_COLOR", "turns colour off"},
};

static void plain_heading(struct ws_text *out, const char *title)
{
    ws_text_printf(out, "\n%s:\n", title);
}

static void plain_paragraph(struct ws_text *out, const char *text)
{
    ws_text_printf(out, "\n%s\n", text);
}

static void plain_entry(struct ws_text *out, const char *term, const char *operands, const char *meaning)
{
    enum { COLUMNS = 28 };
    ws_text_printf(out, "  %s %-*s %s\n", term, COLUMNS - (int)strlen(term), operands, meaning);
}

static void plain_example(struct ws_text *out, const char *line, const char *meaning)
{
    ws_text_printf(out, "  %s\n      %s\n", line, meaning);
}

static const struct style plain = {plain_heading, plain_paragraph, plain_entry, plain_example};

/* Unescaped, roff may print `-` and `'` as signs that a shell does not know. Backquotes become bold. */
static void roff(struct ws_text *out, const char *before, const char *text, const char *after)
{
    bool is_code = false;
    ws_text_printf(out, "%s", before);
    for (const char *next = text; *next; next++) {
        is_code ^= *next == '`';
        if (*next == '`')
            ws_text_printf(out, is_code ? "\\fB" : "\\fP");
        else if (*next == '\'')
            ws_text_printf(out, "\\(aq");
        else if (*next == '-' || *next == '\\')
            ws_text_printf(out, *next == '-' ? "\\-" : "\\e");
        else if (*next == '.' && (next == text || next[-1] == '\n'))
            ws_text_printf(out, "\\&.");
        else
            ws_text_append(out, next, 1);
    }
    ws_text_printf(out, "%s", after);
}

/* "Options" is the section, and the groups after it are its parts. */
static void roff_heading(struct ws_text *out, const char *title)
{
    if (title == groups[0].title)
        ws_text_printf(out, ".SH OPTIONS\n");
    else
        roff(out, ".SS ", title, "\n");
}

static void roff_paragraph(struct ws_text *out, const char *text)
{
    roff(out, ".PP\n", text, "\n");
}

static void roff_entry(struct ws_text *out, const char *term, const char *operands, const char *meaning)
{
    roff(out, ".TP\n\\fB", term, "\\fR");
    roff(out, *operands ? " \\fI" : "", operands, "\\fR\n");
    roff(out, "", meaning, "\n");
}

static void roff_example(struct ws_text *out, const char *line, const char *meaning)
{
    roff_entry(out, line, "", meaning);
}

static const struct style man = {roff_heading, roff_paragraph, roff_entry, roff_example};

/* Without a command, those of all commands. */
static void write_options(struct ws_text *out, const struct style *style,
                          const struct ws_command_row *command)
{
    for (const struct group *group = groups; group < groups + ARRAY_LEN(groups); group++) {
        size_t shown = 0;
        for (const struct ws_option *option = ws_option_table; option->name; option++) {
            if (option->scope < group->first || option->scope > group->last ||
                (command && !ws_option_is_offered(option, command->command)))
                continue;
            if (!shown++)
                style->heading(out, group->title);
            style->entry(out, option->name, option->value_name ? option->value_name : "", option->summary);
        }
        if (shown && group->first == WS_FOR_LAUNCH)
            style->paragraph(out, about_values);
    }
}

static void write_example(struct ws_text *out, const struct style *style, const struct example *example)
{
    struct ws_text line = {0};
    ws_text_printf(&line, "warpsim %s %s", example->command, example->rest);
    style->example(out, line.chars, example->meaning);
    ws_text_free(&line);
}

static void write_overview(struct ws_text *out)
{
    ws_text_printf(out, "warpsim: %s\n", purpose);
    plain_heading(out, "Commands");
    for (const struct ws_command_row *row = ws_command_table; row->name; row++) {
        ws_text_printf(out, "  warpsim %-7s %-26s %s\n", row->name, row->operands, row->summary);
    }
    plain_paragraph(out, about_targets);
    plain_heading(out, "Examples");
    for (size_t i = 0; i < ARRAY_LEN(examples); i++) {
        if (i == 0 || strcmp(examples[i].command, examples[i - 1].command) != 0)
            write_example(out, &plain, &examples[i]);
    }
    plain_paragraph(out, about_statuses);
    plain_paragraph(out,
                    "`warpsim COMMAND --help` lists its options; `warpsim --version` gives the version.");
    ws_text_printf(out, "%s\n", about_manual);
}

static void write_command(struct ws_text *out, const struct ws_command_row *command)
{
    bool takes_target = ws_takes_target(command->command);
    ws_text_printf(out, "warpsim %s%s%s\n  %s\n", command->name, *command->operands ? " " : "",
                   command->operands, command->summary);
    if (takes_target)
        plain_paragraph(out, about_targets);
    for (size_t i = 0, shown = 0; i < ARRAY_LEN(examples); i++) {
        if (strcmp(examples[i].command, command->name) != 0)
            continue;
        if (!shown++)
            plain_heading(out, "Examples");
        write_example(out, &plain, &examples[i]);
    }
    write_options(out, &plain, command);
    if (takes_target)
        plain_paragraph(out, about_statuses);
}

void ws_write_help(struct ws_text *out, const struct ws_command_row *command)
{
    if (command)
        write_command(out, command);
    else
        write_overview(out);
}

void ws_write_man_page(struct ws_text *out)
{
    ws_text_printf(out, ".TH WARPSIM 1 \"\" \"warpsim " WS_VERSION "\"\n.nh\n.ad l\n");
    roff(out, ".SH NAME\nwarpsim \\- ", purpose, "\n");
    ws_text_printf(out, ".SH SYNOPSIS\n\\fBwarpsim\\fR \\fICOMMAND\\fR [options] [operands]\n.SH COMMANDS\n");
    for (const struct ws_command_row *row = ws_command_table; row->name; row++) {
        roff_entry(out, row->name, row->operands, row->summary);
    }
    roff_paragraph(out, about_targets);
    write_options(out, &man, NULL);
    roff(out, ".SH EXIT STATUS\n", about_statuses, "\n");
    ws_text_printf(out, ".SH ENVIRONMENT\n");
    for (size_t i = 0; i < ARRAY_LEN(variables); i++)
        roff_entry(out, variables[i].name, "", variables[i].meaning);
    ws_text_printf(out, ".SH EXAMPLES\n");
    for (size_t i = 0; i < ARRAY_LEN(examples); i++)
        write_example(out, &man, &examples[i]);
    roff(out, ".SH SEE ALSO\n", about_manual, "\n");
}
