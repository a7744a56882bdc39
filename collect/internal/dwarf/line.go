package dwarf

import (
	"errors"
	"path"
	"strings"
)

// lineProgram is the header of a unit's line table, and a cursor on its instructions.
type lineProgram struct {
	files             []string
	instructionLength uint64
	lineBase          int64
	lineRange         uint64
	opcodeBase        byte
	operandCounts     []byte
	instructions      cursor
}

// Row says which source the code from Address on was made from, until the next row.
type Row struct {
	Address Address
	// File is an argument for [Unit.FileName].
	File, Line, Column uint32
}

// FileNames returns all files that the unit lists.
func (u *Unit) FileNames() ([]string, error) {
	program, err := u.lineProgram()
	if err != nil {
		return nil, err
	}
	return program.files, nil
}

// FileName returns the path of a file that the unit refers to by number, or "".
func (u *Unit) FileName(number uint64) string {
	if files, _ := u.FileNames(); number < uint64(len(files)) {
		return files[number]
	}
	return ""
}

func (u *Unit) readLineProgram() (*lineProgram, error) {
	if !u.hasLines {
		return &lineProgram{}, nil
	}
	c := u.data.cursor(sectionLine, u.lineOffset)
	widths := sizes{offset: c.enter(), address: u.sizes.address}
	version := c.uint(2)
	if version >= 5 {
		c.bytes(2)
	}
	headerLength := c.uint(widths.offset)
	p := &lineProgram{instructions: c}
	p.instructions.bytes(headerLength)
	c.data = c.data[:p.instructions.at]
	p.instructionLength = uint64(c.byte())
	if version >= 4 {
		c.byte()
	}
	c.byte()
	p.lineBase, p.lineRange, p.opcodeBase = int64(int8(c.byte())), uint64(c.byte()), c.byte()
	p.operandCounts = c.bytes(uint64(p.opcodeBase) - 1)
	if version >= 5 {
		p.files = u.readPaths(&c, widths, u.readPaths(&c, widths, nil))
	} else {
		p.files = u.readOldPaths(&c)
	}
	if c.failed || p.instructions.failed || p.lineRange == 0 {
		return nil, u.data.damaged(sectionLine, errors.New("damaged header"))
	}
	return p, nil
}

// What a column of a DWARF 5 table of paths holds.
const (
	contentPath      = 1
	contentDirectory = 2
)

// readPaths reads a DWARF 5 table of files, or with no directories, the table of directories.
func (u *Unit) readPaths(c *cursor, widths sizes, directories []string) []string {
	type column struct {
		content uint64
		field   field
	}
	columns := make([]column, c.byte())
	for i := range columns {
		columns[i] = column{c.uleb(), field{form: form(c.uleb())}}
		columns[i].field.size = int8(columns[i].field.form.size(widths))
	}
	var paths []string
	for count := c.uleb(); count > 0 && !c.failed; count-- {
		start, name, directory := c.at, "", u.directory
		for _, column := range columns {
			switch {
			case !column.field.read(c):
				c.fail()
			case column.content == contentPath:
				name = u.text(column.field, sectionLine)
			case column.content == contentDirectory && column.field.value < uint64(len(directories)):
				directory = directories[column.field.value]
			}
		}
		if c.at == start {
			c.fail()
		}
		if directories == nil && len(paths) == 0 {
			directory = "" // the first directory is the unit's own
		}
		paths = appendPath(c, paths, directory, name)
	}
	return paths
}

func (u *Unit) readOldPaths(c *cursor) []string {
	directories := []string{u.directory}
	for name := c.cString(); len(name) > 0; name = c.cString() {
		directories = appendPath(c, directories, u.directory, string(name))
	}
	files := []string{""}
	for name := c.cString(); len(name) > 0; name = c.cString() {
		directory := min(c.uleb(), uint64(len(directories)-1))
		c.uleb()
		c.uleb()
		files = appendPath(c, files, directories[directory], string(name))
	}
	return files
}

// maxPaths bounds the files of a unit. A few bytes of the header can stand for a long path.
const maxPaths = 1 << 14

func appendPath(c *cursor, paths []string, directory, name string) []string {
	if len(paths) == maxPaths {
		c.fail()
	}
	return append(paths, joinPath(directory, name))
}

// joinPath follows the machine that compiled the object, not the one that reads it.
func joinPath(directory, name string) string {
	if strings.HasPrefix(name, "/") || strings.Index(name, ":") == 1 {
		return path.Clean(name)
	}
	return path.Join(directory[:min(len(directory), maxStringLength)], name)
}

// Opcodes of a line program.
const (
	lineExtended       = 0
	lineCopy           = 1
	lineAdvancePC      = 2
	lineAdvanceLine    = 3
	lineSetFile        = 4
	lineSetColumn      = 5
	lineConstAddPC     = 8
	lineFixedAdvancePC = 9

	lineEndSequence = 1
	lineSetAddress  = 2
)

// Rows calls visit with each row of the unit's line table.
func (u *Unit) Rows(visit func(Row)) error {
	p, err := u.lineProgram()
	if err != nil {
		return err
	}
	c, row := p.instructions, Row{File: 1, Line: 1}
	advance := func(instructions uint64) { row.Address += Address(instructions * p.instructionLength) }
	for !c.done() {
		switch opcode := c.byte(); {
		case opcode >= p.opcodeBase:
			special := uint64(opcode - p.opcodeBase)
			advance(special / p.lineRange)
			row.Line += uint32(p.lineBase + int64(special%p.lineRange))
			visit(row)
		case opcode == lineExtended:
			operation := cursor{data: c.bytes(c.uleb()), bigEndian: c.bigEndian}
			switch operation.byte() {
			case lineEndSequence:
				row = Row{File: 1, Line: 1}
			case lineSetAddress:
				row.Address = Address(operation.uint(u.sizes.address))
			}
		case opcode == lineCopy:
			visit(row)
		case opcode == lineAdvancePC:
			advance(c.uleb())
		case opcode == lineAdvanceLine:
			row.Line += uint32(c.sleb())
		case opcode == lineSetFile:
			row.File = uint32(c.uleb())
		case opcode == lineSetColumn:
			row.Column = uint32(c.uleb())
		case opcode == lineConstAddPC:
			advance(uint64(255-p.opcodeBase) / p.lineRange)
		case opcode == lineFixedAdvancePC:
			row.Address += Address(c.uint(2))
		default:
			for range p.operandCounts[opcode-1] {
				c.uleb()
			}
		}
	}
	if c.failed {
		return u.data.damaged(sectionLine, errTruncated)
	}
	return nil
}
