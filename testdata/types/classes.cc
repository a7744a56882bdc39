// What C++ adds: bases, static members, references, and a member whose definition is left out.
struct Base { long id; };
struct Elsewhere { virtual void key(); long hidden; };
template <class A, class B> struct Pair { A first; B second; static int instances; };
struct Derived : Base { char tag; Elsewhere elsewhere; int &count; void (Base::*method)(); Pair<int, char> pair; };
struct Shared : virtual Base { char tag; };

Shared shared;
char tag_of(Derived derived) { return derived.tag; }
