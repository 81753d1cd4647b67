# Loaded into latexmlc through PERL5OPT. Before a byte of the e-print is read, it limits the process
# to the current folder and to the installed Perl and TeX files, and LaTeXML to its own bindings.
package ConfinedLaTeXML;

# First in the file, so that the source is compiled without this file's pragmas and variables.
sub compile { return eval shift; }

use strict;
use warnings;
use Confinement;
use Cwd qw(getcwd realpath);
use File::Basename qw(dirname);

our $BINDINGS;

BEGIN {
  no warnings qw(once redefine);
  *CORE::GLOBAL::do        = \&load_perl;
  *CORE::GLOBAL::localtime = sub { CORE::gmtime(0) };    # \today must not change the text
  *Cwd::cwd                = \&getcwd; }                 # the original starts /bin/pwd

# LaTeXML runs any *.ltxml or *.latexml file that it comes across, and the pgfmath binding hands an
# e-print's expressions to Perl's eval. Refused by eval, an expression goes to that binding's parser.
sub load_perl {
  my ($path) = @_;
  return CORE::do($path) unless (caller)[0] =~ /^LaTeXML/;
  index(realpath($path) // '', "$BINDINGS/") == 0 or die "$path is not one of LaTeXML's bindings\n";
  return CORE::do($path) unless $path =~ /pgfmath/;
  open(my $file, '<', $path) or die "$path: $!\n";
  my $source = join '', <$file>;
  $source =~ s/\beval \$string\b/eval ConfinedLaTeXML::arithmetic(\$string)/g;
  return compile("package main;\n#line 1 \"$path\"\n$source"); }

sub arithmetic {
  my ($expression) = @_;
  return $expression =~ m{\A[-+*/(). 0-9]*\z} ? $expression : 'die'; }

# LaTeXML asks kpsewhich for what its index of TeX's files lacks, and no program can be started.
sub index_tex_files {
  no warnings qw(once redefine);
  LaTeXML::Util::Pathname::build_kpse_cache();
  my $index = $LaTeXML::Util::Pathname::kpse_cache;
  my $find  = sub { return (grep { defined } map { @$index{ $_, "$_.tex" } } @_)[0]; };
  *LaTeXML::Util::Pathname::pathname_kpsewhich = $find;
  *LaTeXML::Package::pathname_kpsewhich        = $find;
  my %trees = map { m{^(.*/tex)/} ? ($1 => 1) : () } values %$index;
  return keys %trees; }

INIT {
  require LaTeXML::Package;
  $BINDINGS = dirname(realpath($INC{'LaTeXML/Package.pm'}));
  my @perl      = grep { !ref && m{^/} } @INC;
  my @libraries = ('/etc/ld.so.cache', '/dev/urandom', map { ($_, "/usr$_") } '/lib', '/lib64');
  push @libraries, dirname(dirname($^X)) . '/lib';    # of a Perl from conda or a module system
  Confinement::confine(getcwd(), $BINDINGS, @perl, @libraries, index_tex_files());
  syswrite STDOUT, "confined\n"; }

1;
