package page

import (
	"html/template"
	"regexp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	// contentBudget is the bytes of overview and views. With ECharts a page then stays below 10 MB.
	contentBudget = 8_800_000
	// crowded is the number of occupants past which a function is merged if room is short.
	crowded = 48
	// leftOutMark is the attribute of a link whose view is not on the page.
	leftOutMark = " data-out"
)

// contents is the views that fit, and an account of those that did not.
type contents struct {
	Views []template.HTML
	// Merged counts the functions that are drawn with like occupants merged.
	Merged                            int
	LeftOutPrograms, LeftOutFunctions int
	// LeftOut holds the fragments of those views, which lead to an explanation.
	LeftOut []string

	room int
}

func (s *subject) crowded() bool {
	if s.function == nil {
		return false
	}
	occupants := 0
	for _, slot := range s.function.Slots {
		occupants += len(slot.Occupants)
	}
	return occupants > crowded
}

func (s *subject) render(merge bool) (template.HTML, error) {
	if s.program != nil {
		return render("program", newProgramView(s))
	}
	return render("function", newFunctionView(s, merge))
}

// stubWeight is what a view takes if it is left out.
func (s *subject) stubWeight() int {
	total := 0
	for _, fragment := range s.fragments() {
		total += len(fragment) + len(`<i id=""></i>`)
	}
	return total
}

// viewLink finds links in rendered markup. Text never matches, since its quotes are escaped.
var viewLink = regexp.MustCompile(` href="#(?:program|function)/[^"]*"`)

// weight is the most that markup takes once its links are marked.
func weight(markup template.HTML) int {
	return len(markup) + len(viewLink.FindAllStringIndex(string(markup), -1))*len(leftOutMark)
}

// fit gives each tier of views what the ones before it leave of the budget.
func fit(tiers [][]*subject, budget int) (*contents, error) {
	result := &contents{room: budget}
	for _, s := range slices.Concat(tiers...) {
		result.room -= s.stubWeight()
	}
	for _, tier := range tiers {
		if err := result.add(tier); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// add renders views in order while there is room, with crowded functions merged.
// What room is then left goes to showing those in full, in the same order.
func (c *contents) add(subjects []*subject) error {
	start := len(c.Views)
	for _, s := range subjects {
		view, err := s.render(s.crowded())
		if err != nil {
			return err
		}
		if !c.take(weight(view) - s.stubWeight()) {
			break
		}
		c.Views = append(c.Views, view)
		if s.crowded() {
			c.Merged++
		}
	}
	views := c.Views[start:]
	for _, s := range subjects[len(views):] {
		c.leaveOut(s)
	}

	for i, s := range subjects[:len(views)] {
		if !s.crowded() {
			continue
		}
		whole, err := s.render(false)
		if err != nil {
			return err
		}
		if !c.take(weight(whole) - weight(views[i])) {
			break
		}
		views[i] = whole
		c.Merged--
	}
	return nil
}

func (c *contents) take(size int) bool {
	if size > c.room {
		return false
	}
	c.room -= size
	return true
}

func (c *contents) leaveOut(s *subject) {
	c.LeftOut = append(c.LeftOut, s.fragments()...)
	if s.program != nil {
		c.LeftOutPrograms++
	} else {
		c.LeftOutFunctions++
	}
}

// markLinks marks the links to views that were left out, in the views and in the overview that it returns.
func (c *contents) markLinks(overview template.HTML) template.HTML {
	absent := map[string]bool{}
	for _, fragment := range c.LeftOut {
		absent[` href="#`+fragment+`"`] = true
	}
	mark := func(markup template.HTML) template.HTML {
		return template.HTML(viewLink.ReplaceAllStringFunc(string(markup), func(href string) string {
			if absent[href] {
				return leftOutMark + href
			}
			return href
		}))
	}
	c.Views = lists.Map(c.Views, mark)
	return mark(overview)
}

// byInterest returns three tiers. The first has the worst variant of each program, followed by the functions of its
// chain, and the worst of each other function. Then come the other variants of programs, and those of functions.
func byInterest(programs, functions []family) [][]*subject {
	type key struct {
		object *object
		id     model.FunctionID
	}
	unlisted := map[key]*subject{}
	for _, s := range slices.Concat(functions...) {
		unlisted[key{s.object, s.id}] = s
	}
	var leading, otherPrograms, otherFunctions []*subject
	list := func(tier *[]*subject, function key) {
		if s := unlisted[function]; s != nil {
			*tier = append(*tier, s)
			delete(unlisted, function)
		}
	}
	for _, members := range programs {
		worst := members[0]
		leading, otherPrograms = append(leading, worst), append(otherPrograms, members[1:]...)
		for _, step := range ruledChains(worst.program)[0].steps {
			list(&leading, key{worst.object, step.Function})
		}
	}
	for _, members := range functions {
		list(&leading, key{members[0].object, members[0].id})
		for _, s := range members[1:] {
			list(&otherFunctions, key{s.object, s.id})
		}
	}
	slices.SortStableFunc(otherPrograms, gravestFirst)
	return [][]*subject{leading, otherPrograms, otherFunctions}
}
