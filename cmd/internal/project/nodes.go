package project

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
)

// reader takes values from YAML nodes as they are written, so that 5.10 never becomes the number 5.1.
// It goes on after a wrong value, and keeps an error for each. A nil node is a key that is absent, which is no error.
type reader struct {
	file     *File
	failures []error
}

func (r *reader) fail(line int, err error) { r.failures = append(r.failures, r.file.At(line, err)) }

func (r *reader) want(node *yaml.Node, what string) {
	found := map[yaml.Kind]string{yaml.MappingNode: "keys with values", yaml.SequenceNode: "a list"}[node.Kind]
	if node.Kind == yaml.ScalarNode && !isNull(node) {
		found = fmt.Sprintf("%q", node.Value)
	} else if len(node.Content) == 0 {
		found = "nothing"
	}
	r.fail(node.Line, fmt.Errorf("want %s, but found %s", what, found))
}

func resolve(node *yaml.Node) *yaml.Node {
	if is(node, yaml.AliasNode) {
		return node.Alias
	}
	return node
}

func is(node *yaml.Node, kind yaml.Kind) bool { return node != nil && node.Kind == kind }

func isNull(node *yaml.Node) bool { return is(node, yaml.ScalarNode) && node.ShortTag() == "!!null" }

// word returns a value, which must not be empty.
func (r *reader) word(node *yaml.Node, what string) word {
	node = resolve(node)
	if is(node, yaml.ScalarNode) && !isNull(node) && strings.TrimSpace(node.Value) != "" {
		return word{Text: node.Value, Line: node.Line}
	}
	if node != nil {
		r.want(node, what)
	}
	return word{}
}

func (r *reader) glob(node *yaml.Node) word { return r.word(node, "a name or a glob") }

// words returns the items of a list that is not empty. A single value stands for a list of one.
func (r *reader) words(node *yaml.Node, what string) []word {
	items := []*yaml.Node{node}
	if is(node, yaml.SequenceNode) && len(node.Content) > 0 {
		items = node.Content
	}
	var words []word
	for _, item := range items {
		words = append(words, r.word(item, what))
	}
	return slices.DeleteFunc(words, func(w word) bool { return w.Text == "" })
}

// content returns that of a list or a mapping, which may be left empty.
func (r *reader) content(node *yaml.Node, kind yaml.Kind, what string) []*yaml.Node {
	if is(node, kind) {
		return node.Content
	}
	if node != nil && !isNull(node) {
		r.want(node, what)
	}
	return nil
}

// parsed returns the values of the words that are there and parse.
func parsed[T any](r *reader, parse func(string) (T, error), words ...word) []T {
	var values []T
	for _, w := range words {
		switch value, err := parse(w.Text); {
		case w.Text == "":
		case err != nil:
			r.fail(w.Line, err)
		default:
			values = append(values, value)
		}
	}
	return values
}

type pair struct {
	key   word
	value *yaml.Node
}

// pairs returns the entries of a mapping in order, after those that it merges in with "<<".
func (r *reader) pairs(node *yaml.Node, what string) []pair {
	var own, merged []pair
	for entry := range slices.Chunk(r.content(resolve(node), yaml.MappingNode, what), 2) {
		if entry[0].ShortTag() == "!!merge" {
			merged = append(merged, r.merged(resolve(entry[1]), what)...)
		} else if key := r.word(entry[0], "a name"); key.Text != "" {
			own = append(own, pair{key, resolve(entry[1])})
		}
	}
	taken := map[string]bool{}
	for _, p := range own {
		if taken[p.key.Text] {
			r.fail(p.key.Line, fmt.Errorf("%q is given twice", p.key.Text))
		}
		taken[p.key.Text] = true
	}
	var inherited []pair
	for _, p := range merged {
		if !taken[p.key.Text] {
			taken[p.key.Text], inherited = true, append(inherited, p)
		}
	}
	return append(inherited, own...)
}

func (r *reader) merged(node *yaml.Node, what string) []pair {
	if node.Kind != yaml.SequenceNode {
		return r.pairs(node, what)
	}
	var all []pair
	for _, item := range node.Content {
		all = append(all, r.pairs(item, what)...)
	}
	return all
}

// fields returns the values of a mapping by key, and refuses a key that is not known.
func (r *reader) fields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for _, p := range r.pairs(node, what) {
		if !slices.Contains(known, p.key.Text) {
			r.fail(p.key.Line, near.Suggest(fmt.Errorf("unknown key %q", p.key.Text), p.key.Text, known))
		}
		values[p.key.Text] = p.value
	}
	return values
}
