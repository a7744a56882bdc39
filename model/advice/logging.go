package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/lists"
)

// trimLogging offers to take what print helpers are given off the stack. All the prints of a function
// are one change, since they tend to share slots, and then none saves anything alone.
func (f *frame) trimLogging() {
	formats := f.formats(helper.DebugFormat, helper.OutputFormat)
	if f.words.Static != "" && slices.ContainsFunc(formats, (*variable).isConstant) {
		c := printChange(formats, 0, "formats")
		c.Message = fmt.Sprintf("Declare the format %s of %s %s, so that %s not copied to the stack.",
			plural(len(formats), "string", "strings"), c.Subject, f.words.Static,
			plural(len(formats), "it is", "they are"))
		if c.doubtful {
			c.Message += " Leave out any that the program changes."
		}
		f.offer(c, word)
	}
	if values := f.usedAs(helper.DebugValues); values != nil {
		debug := f.formats(helper.DebugFormat)
		c := printChange(slices.Concat(debug, values), 0, "debug")
		what := "argument arrays"
		if debug != nil {
			what = "format strings and argument arrays"
		}
		c.Message = fmt.Sprintf("Compile out the calls to %s in %s, whose %s are on the stack.",
			c.Subject, f.function.Label(), what)
		f.offer(c, word)
	}
	if values := f.usedAs(helper.OutputValues); values != nil {
		c := printChange(values, word, "values")
		c.UpTo = true
		c.Message = fmt.Sprintf("Give %s fewer values in each call: each takes %d bytes of its argument array.",
			c.Subject, word)
		f.offer(c, 2*word)
	}
}

// usedAs returns the variables that some call surely takes in one of the roles.
func (f *frame) usedAs(roles ...helper.Role) []*variable {
	return lists.Filter(f.variables, func(v *variable) bool {
		_, used := v.usedAs(roles...)
		return used
	})
}

// formats returns the format strings that no helper fills, and marks them. Where the compiler has merged
// the calls of one macro, only some of its formats have a call to show for it, and the rest go by their name.
func (f *frame) formats(roles ...helper.Role) []*variable {
	names := map[string]bool{}
	for _, v := range f.usedAs(roles...) {
		names[v.Name] = names[v.Name] || !v.isFilled()
	}
	var found []*variable
	for _, v := range f.variables {
		_, used := v.usedAs(roles...)
		alike := names[v.Name] && (isText(v.Occupant) || v.Name == "" && v.isUsedAs(roles...)) && !v.hasOtherUse()
		if (used || alike) && !v.isFilled() {
			v.format, found = true, append(found, v)
		}
	}
	return found
}

func isText(o *model.Occupant) bool {
	return strings.HasPrefix(strings.TrimPrefix(o.Type, "const "), "char[")
}

// isFilled reports whether a helper may write the variable.
func (v *variable) isFilled() bool {
	return !v.isConstant() && slices.ContainsFunc(v.feeds, isFilledBy)
}

// hasOtherUse reports whether the variable surely goes to a call that does not print it.
func (v *variable) hasOtherUse() bool {
	return slices.ContainsFunc(v.feeds, func(feed model.Feed) bool { return !feed.Uncertain && !isPrinted(feed) })
}

// printChange shrinks the variables to size. Its subject is the helpers that they are for.
func printChange(variables []*variable, size model.Bytes, edit string) *change {
	c := changeTo(model.AdviceLogging, variables).shrinking(variables, size)
	var helpers []string
	for _, v := range variables {
		if feed, used := v.usedAs(printRoles...); used {
			helpers = lists.AppendNew(helpers, feed.Callee)
		}
		c.doubtful = c.doubtful || v.format && !v.isConstant()
	}
	slices.Sort(helpers)
	c.Subject, c.target = listOf(helpers), edit+c.target
	return c
}
