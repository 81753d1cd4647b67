# Confines the Perl process that calls it, for good, through two features of Linux that need no
# privileges. Landlock decides which files it can open; seccomp takes away programs, sockets and signals.
package Confinement;
use strict;
use warnings;
use Config;

my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (444, 445, 446);    # the same on every processor
my ($WRITE_FILE, $READ_FILE, $READ_DIR) = (2, 4, 8);
my ($REMOVE_DIR, $REMOVE_FILE, $MAKE_DIR, $MAKE_FILE) = (16, 32, 128, 256);
my $EVERY_RIGHT = (1 << 13) - 1;    # of Landlock's first version; truncation is left to seccomp
my $O_PATH      = 010000000;

# System calls by their numbers on x86-64 and on ARM64, where it has them.
my %FORBIDDEN = (
  execve    => [59,  221], execveat => [322, 281], fork  => [57], vfork => [58],
  clone     => [56,  220], clone3   => [435, 435], ptrace => [101, 117],
  socket    => [41,  198], socketpair => [53, 199], io_uring_setup => [425, 425],
  kill      => [62,  129], tkill    => [200, 130], tgkill => [234, 131],
  sigqueue  => [129, 138], tgsigqueue => [297, 240], pidfd_send_signal => [424, 424],
  truncate  => [76,  45],  chmod    => [90], fchmod => [91, 52], fchmodat => [268, 53],
  fchmodat2 => [452, 452], chown    => [92], lchown => [94], fchown => [93, 55],
  fchownat  => [260, 54],  utime    => [132], utimes => [235], futimesat => [261],
  utimensat => [280, 88]);
my @PROCESSORS = (
  { name => qr/^x86_64-linux(?!.*x32)/, column => 0, audit => 0xC000003E, prctl => 157 },
  { name => qr/^aarch64-linux/,         column => 1, audit => 0xC00000B7, prctl => 167 });

sub confine {
  my ($own_folder, @readable) = @_;
  my ($processor) = grep { $Config{archname} =~ $$_{name} } @PROCESSORS
    or die "cannot confine on $Config{archname}\n";
  my ($SET_NO_NEW_PRIVS, $SET_SECCOMP, $FILTER) = (38, 22, 2);
  syscall($$processor{prctl}, $SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 or die "prctl: $!\n";
  restrict_files($own_folder, @readable);
  my $filter  = system_call_filter($processor);
  my $program = pack('S x6 P', length($filter) / 8, $filter);
  syscall($$processor{prctl}, $SET_SECCOMP, $FILTER, $program, 0, 0) == 0 or die "seccomp: $!\n";
  return; }

sub restrict_files {
  my ($own_folder, @readable) = @_;
  my $handled = pack('Q', $EVERY_RIGHT);
  my $ruleset = syscall($CREATE_RULESET, $handled, 8, 0);
  $ruleset >= 0 or die "Landlock: $!\n";
  my %rights = map { $_ => (-d $_ ? $READ_FILE | $READ_DIR : $READ_FILE) } grep { -e } @readable;
  $rights{'/dev/null'} = $READ_FILE | $WRITE_FILE;
  $rights{$own_folder} =
    $READ_FILE | $READ_DIR | $WRITE_FILE | $MAKE_FILE | $MAKE_DIR | $REMOVE_FILE | $REMOVE_DIR;
  for my $path (keys %rights) {
    sysopen(my $handle, $path, $O_PATH) or die "$path: $!\n";
    my $rule = pack('Q l', $rights{$path}, fileno($handle));
    syscall($ADD_RULE, $ruleset, 1, $rule, 0) == 0 or die "Landlock, $path: $!\n"; }
  syscall($RESTRICT_SELF, $ruleset, 0) == 0 or die "Landlock: $!\n";
  return; }

# A BPF program that answers the forbidden calls, and those of any other instruction set, with EPERM.
sub system_call_filter {
  my ($processor) = @_;
  my ($LOAD, $IF_EQUAL, $IF_AT_LEAST, $RETURN) = (0x20, 0x15, 0x35, 0x06);
  my $refuse  = [$RETURN, 0, 0, 0x00050001];
  my @numbers = grep { defined } map { $$_[$$processor{column}] } values %FORBIDDEN;
  return join '', map { pack('S C C L', @$_) } (
    [$LOAD, 0, 0, 4], [$IF_EQUAL,    1, 0, $$processor{audit}], $refuse,
    [$LOAD, 0, 0, 0], [$IF_AT_LEAST, 0, 1, 0x40000000],         $refuse,
    (map { ([$IF_EQUAL, 0, 1, $_], $refuse) } @numbers),
    [$RETURN, 0, 0, 0x7FFF0000]); }

1;
