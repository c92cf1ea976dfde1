#include "rule_facts.h"
#include "print.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    unsigned bit;
    const char *key, *phrase;
} effects[] = {
    {SPVL_WRONG_RESULTS, "wrong", "wrong results"},
    {SPVL_CRASH, "crash", "a crash"},
    {SPVL_HANG, "hang", "a hang"},
    {SPVL_REFUSAL, "refused", "a refusal"},
};

static void print_effects(FILE *stream, const char *rule)
{
    unsigned rest = spvl_rule_effects(rule);
    if (!rest)
        fputs("a bug", stream);
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        if (rest & effects[i].bit) {
            rest &= ~effects[i].bit;
            fprintf(stream, "%s%s", effects[i].phrase,
                    !rest               ? ""
                    : rest & (rest - 1) ? ", "
                                        : " or ");
        }
    }
}

static bool is_targeted(const Arguments *a, const char *family)
{
    for (int i = 0; i < a->target_count; i++) {
        size_t length = strcspn(a->targets[i], ":");
        if (length == strlen(family) && !strncmp(a->targets[i], family, length))
            return true;
    }
    return false;
}

void print_harm(FILE *stream, const Arguments *a, const char *rule)
{
    bool hits_a_target = false;
    for (size_t i = 0; spvl_rule_driver(rule, i); i++)
        hits_a_target |= is_targeted(a, spvl_rule_driver(rule, i));

    print_effects(stream, rule);
    const char *separator = " on ";
    for (size_t i = 0; spvl_rule_driver(rule, i); i++) {
        if (!hits_a_target || is_targeted(a, spvl_rule_driver(rule, i))) {
            fprintf(stream, "%s%s", separator, spvl_rule_driver(rule, i));
            separator = ", ";
        }
    }
}

void print_harm_members(const char *rule)
{
    fputs(", \"effects\": [", stdout);
    for (size_t i = 0, count = 0; i < COUNT_OF(effects); i++) {
        if (spvl_rule_effects(rule) & effects[i].bit)
            printf("%s\"%s\"", count++ ? ", " : "", effects[i].key);
    }
    fputs("], \"drivers\": [", stdout);
    for (size_t i = 0; spvl_rule_driver(rule, i); i++)
        printf("%s\"%s\"", i ? ", " : "", spvl_rule_driver(rule, i));
    putchar(']');
}

static void list_as_json(const Arguments *a)
{
    printf("{\"version\": \"%s\", \"rules\": [", spvl_version());
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        const char *rule = spvl_rule_name(i);
        printf("%s\n  {\"rule\": \"%s\"", i ? "," : "", rule);
        print_flag("enabled", spvl_options_is_enabled(a->options, rule));
        print_member("summary", spvl_rule_summary(rule));
        print_member("symptom", spvl_rule_symptom(rule));
        print_member("advice", spvl_rule_advice(rule));
        print_member("loses", spvl_rule_loses(rule));
        print_harm_members(rule);
        putchar('}');
    }
    puts("\n]}");
}

void list_rules(const Arguments *a)
{
    if (a->json) {
        list_as_json(a);
        return;
    }
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        const char *rule = spvl_rule_name(i);
        printf("%-20s %-3s  %s (", rule, spvl_options_is_enabled(a->options, rule) ? "on" : "off",
               spvl_rule_summary(rule));
        print_harm(stdout, a, rule);
        putchar(')');
        if (spvl_rule_loses(rule))
            printf("; off unless a target needs it, as it loses %s", spvl_rule_loses(rule));
        putchar('\n');
    }
}

/* Prints nothing if `text` is null. */
static void print_paragraph(const char *opening, const char *text, const char *closing)
{
    enum { WIDTH = 80 };
    if (!text)
        return;
    char *paragraph = format("%s%s%s", opening, text, closing);
    size_t column = WIDTH;
    for (const char *word = strtok(paragraph, " "); word; word = strtok(NULL, " ")) {
        bool fits = column + 1 + strlen(word) <= WIDTH;
        printf("%c%s", fits ? ' ' : '\n', word);
        column = (fits ? column + 1 : 0) + strlen(word);
    }
    putchar('\n');
    free(paragraph);
}

void explain_rule(const Arguments *a, const char *rule)
{
    if (!spvl_rule_summary(rule)) {
        bool is_list = spvl_options_enable(a->options, rule) == SPVL_OK;
        die(is_list ? "--explain takes the name of one rule" : spvl_options_error(a->options));
    }
    printf("%s: %s\n", rule, spvl_rule_summary(rule));
    print_paragraph("Symptom: ", spvl_rule_symptom(rule), ".");
    print_paragraph("", spvl_rule_explanation(rule), "");
    print_paragraph("The rule is off unless a target needs it, as it loses ", spvl_rule_loses(rule),
                    ".");
    print_paragraph("A device does not need it if it has ", spvl_rule_needless_with(rule), ".");
    print_paragraph("If a shape is left unfixed, ", spvl_rule_advice(rule), ".");
    puts("\nDrivers:");
    for (size_t i = 0; spvl_rule_driver(rule, i); i++) {
        printf("  %-10s %s\n  %-10s %s\n", spvl_rule_driver(rule, i), spvl_rule_evidence(rule, i),
               "", spvl_rule_link(rule, i));
    }
}
