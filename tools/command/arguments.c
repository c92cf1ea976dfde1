#include "arguments.h"
#include "print.h"
#include "rule_facts.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: spv-legalize [options] IN -o OUT\n"
    "       spv-legalize [options] FILE-OR-FOLDER... -o FOLDER | --in-place | --check | --diff\n"
    "       spv-legalize run [--] COMMAND...\n"
    "       spv-legalize probe [options] [MODULE-OR-FOLDER...]\n"
    "\n"
    "Rewrites SPIR-V that OpenCL and Level Zero drivers mishandle into equivalent SPIR-V.\n"
    "IN is a binary module, assembly text or OpenCL C (*.cl). '-' is standard input or output.\n"
    "'run' runs a program with the OpenCL layer. 'probe' tries modules, or the known bugs,\n"
    "on the installed drivers; see 'spv-legalize probe --help'.\n"
    "\n"
    "Rules:\n"
    "  --target=FAMILY[:VERSION]  only the rules for intel-cpu, intel-gpu, pocl or rusticl;\n"
    "                             repeatable (default: every rule that loses nothing)\n"
    "  --enable=RULE,...          switch rules on or off; 'all' names every rule\n"
    "  --disable=RULE,...\n"
    "  --list-rules               list the rules, and which are on\n"
    "  --explain=RULE             what goes wrong without a rule, where, and what it does\n"
    "\n"
    "Input:\n"
    "  --build-options=OPTIONS    for OpenCL C, as for clBuildProgram\n"
    "  --target-env=spv1.N        the version of assembly text with no '; Version:' line\n"
    "\n"
    "Output:\n"
    "  -o, --output=OUT           a file, or a folder for several inputs\n"
    "  -i, --in-place             rewrite each input that needs it\n"
    "  --text, --binary           the form to write (default: text for *.spvasm, binary for\n"
    "                             *.spv, else the form of the input)\n"
    "  --validate                 write nothing unless SPIRV-Tools finds the result valid\n"
    "\n"
    "Reports:\n"
    "  --check                    write nothing; list the findings, and exit 1 if a rule fires\n"
    "  --diff                     show the changes as assembly\n"
    "  --report=text|json         the form of the report; JSON goes to standard output\n"
    "  --strict                   exit 1 if a bad shape was left unfixed\n"
    "  -q, --quiet                only warnings and errors\n"
    "  -h, --help\n"
    "  --version\n"
    "\n"
    "Exit status: 0 done, 1 from --check or --strict, 2 on any error.\n";

enum {
    TARGET = 256,
    ENABLE,
    DISABLE,
    LIST_RULES,
    EXPLAIN,
    TEXT,
    BINARY,
    TARGET_ENV,
    BUILD_OPTIONS,
    VALIDATE,
    CHECK,
    DIFF,
    REPORT,
    STRICT,
    VERSION
};

static const struct option long_options[] = {
    {"target", required_argument, NULL, TARGET},
    {"enable", required_argument, NULL, ENABLE},
    {"disable", required_argument, NULL, DISABLE},
    {"list-rules", no_argument, NULL, LIST_RULES},
    {"explain", required_argument, NULL, EXPLAIN},
    {"output", required_argument, NULL, 'o'},
    {"in-place", no_argument, NULL, 'i'},
    {"text", no_argument, NULL, TEXT},
    {"binary", no_argument, NULL, BINARY},
    {"target-env", required_argument, NULL, TARGET_ENV},
    {"build-options", required_argument, NULL, BUILD_OPTIONS},
    {"validate", no_argument, NULL, VALIDATE},
    {"check", no_argument, NULL, CHECK},
    {"diff", no_argument, NULL, DIFF},
    {"report", required_argument, NULL, REPORT},
    {"strict", no_argument, NULL, STRICT},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static int parse_target_env(const char *text)
{
    if (strncmp(text, "spv1.", 5) != 0 || text[5] < '0' || text[5] > '6' || text[6])
        die("--target-env takes spv1.0 to spv1.6");
    return text[5] - '0';
}

static void choose_rules(Arguments *a, spvl_status choose(spvl_options *, const char *),
                         const char *text)
{
    if (choose(a->options, text) != SPVL_OK)
        die(spvl_options_error(a->options));
    choose(a->source_options, text);
}

static void apply_option(Arguments *a, int option)
{
    switch (option) {
    case TARGET:
        choose_rules(a, spvl_options_add_target, optarg);
        a->targets[a->target_count++] = optarg;
        break;
    case ENABLE:
        choose_rules(a, spvl_options_enable, optarg);
        break;
    case DISABLE:
        choose_rules(a, spvl_options_disable, optarg);
        break;
    case BUILD_OPTIONS:
        a->build_options = optarg;
        break;
    case 'o':
        if (a->output || !*optarg)
            die("-o takes one path, once");
        a->output = optarg;
        break;
    case TEXT:
    case BINARY:
        a->form = option == TEXT ? FORM_TEXT : FORM_BINARY;
        break;
    case TARGET_ENV:
        a->text_version = parse_target_env(optarg);
        break;
    case REPORT:
        a->json = wants_json(optarg);
        break;
    case EXPLAIN:
        explain_rule(a, optarg);
        finish(EXIT_CLEAN);
    case 'h':
        fputs(help, stdout);
        finish(EXIT_CLEAN);
    case VERSION:
        printf("spv-legalize %s\n", spvl_version());
        finish(EXIT_CLEAN);
    case '?':
        die("see 'spv-legalize --help'");
    default:
        break;
    }
    a->in_place |= option == 'i';
    a->quiet |= option == 'q';
    a->validate |= option == VALIDATE;
    a->check |= option == CHECK;
    a->diff |= option == DIFF;
    a->strict |= option == STRICT;
}

static void check_combination(const Arguments *a)
{
    bool writes = a->output || a->in_place;
    if (a->output && a->in_place)
        die("give either -o or --in-place");
    if (a->check && writes)
        die("--check writes nothing, so it takes neither -o nor --in-place");
    if (!writes && !a->check && !a->diff && !a->json)
        die("no output: give -o OUT, --in-place, --check or --diff; see 'spv-legalize --help'");
    if ((a->output && !strcmp(a->output, "-")) + a->diff + a->json > 1)
        die("only one of '-o -', --diff and --report=json can use standard output");
}

Arguments parse_arguments(int argc, char **argv)
{
    Arguments a = {spvl_options_create(), spvl_options_create(), .text_version = -1};
    if (!a.options || !a.source_options)
        die("out of memory");
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        if (!spvl_rule_affects_source(spvl_rule_name(i)))
            spvl_options_disable(a.source_options, spvl_rule_name(i));
    }
    a.targets = allocate((size_t)argc, sizeof *a.targets);
    bool lists_rules = false;
    for (int option; (option = getopt_long(argc, argv, "o:iqh", long_options, NULL)) != -1;) {
        lists_rules |= option == LIST_RULES;
        apply_option(&a, option);
    }
    if (lists_rules) {
        list_rules(&a);
        finish(EXIT_CLEAN);
    }
    check_combination(&a);

    static char *standard_input[] = {"-"};
    if (optind == argc && isatty(STDIN_FILENO))
        die("no input; see 'spv-legalize --help'");
    a.inputs = optind < argc ? argv + optind : standard_input;
    a.input_count = optind < argc ? argc - optind : 1;
    return a;
}
