<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cpscan" tests="7" failures="2" errors="0" skipped="1">
  <testsuite name="cpscan" tests="7" failures="2" errors="0" skipped="1">
    <testcase classname="cpscan.missing-member" name="NoSuchMethodError, org.example:report, org.example:text-utils, org.example:textkit [852fd429150d65c8]" file="docs/example/lib/report-2.1.jar" line="1">
      <failure message="NoSuchMethodError: 'java.lang.String text.Strings.pad(java.lang.String, int)'" type="NoSuchMethodError">error: NoSuchMethodError: 'java.lang.String text.Strings.pad(java.lang.String, int)'
called: shop.Main.main -&gt; report.Export.header
used by: report.Export.header in report-2.1.jar
loads: text.Strings from text-utils-1.0.jar (app, 2nd)
hides: the copy that has it, in textkit-2.3.jar (app, 4th)
why: An entry point reaches this, and nothing on the way guards it.
fix: remove text-utils-1.0.jar
fix: (re-checked: clears 3 findings, adds none)</failure>
    </testcase>
    <testcase classname="cpscan.shadowed-class" name="org.example:text-utils and org.example:textkit [a15ec3cdea61d9a3]" file="docs/example/lib/text-utils-1.0.jar" line="1">
      <failure message="text-utils-1.0.jar hides 1 class in textkit-2.3.jar (1 with other API)" type="shadowed-class">error: text-utils-1.0.jar hides 1 class in textkit-2.3.jar (1 with other API)
loads: text-utils-1.0.jar (app, 2nd)
hides: textkit-2.3.jar (app, 4th)
differs: text.Strings: the winner lacks String pad(String, int)
why: Code that was built against textkit-2.3.jar runs the copies in text-utils-1.0.jar.
fix: remove text-utils-1.0.jar: textkit-2.3.jar has all of its 1 classes
fix: (re-checked: clears 3 findings, adds none)</failure>
    </testcase>
    <testcase classname="cpscan.shadowed-resource" name="org.example:charts and org.example:report [fa52c288f9bf7b6b]" file="docs/example/lib/charts-0.9.jar" line="1">
      <system-out>warning: report-2.1.jar hides 1 differing resource in charts-0.9.jar: logging.properties
loads: report-2.1.jar (app, 3rd)
hides: charts-0.9.jar (app, 5th)
why: Code that asks for one copy gets the first.
fix: check that the copy in report-2.1.jar is the one that you want, or put your own first</system-out>
    </testcase>
    <testcase classname="cpscan.unreachable-jar" name="org.example:text-utils and org.example:textkit [f29d9c6d9667c8e6]" file="docs/example/lib/text-utils-1.0.jar" line="1">
      <system-out>warning: textkit-2.3.jar (1 kB) adds no class to those of text-utils-1.0.jar
why: It adds only weight, and which copy loads can change with the order.
fix: remove text-utils-1.0.jar
fix: (re-checked: clears 3 findings, adds none)</system-out>
    </testcase>
    <testcase classname="cpscan.unreachable-jar" name="org.example:charts [ff28ef574b92c9f7]" file="docs/example/lib/charts-0.9.jar" line="1">
      <system-out>info: no entry point reaches charts-0.9.jar (1 kB)
why: No reachable jar names its classes, except perhaps in optional code that nothing loads.
fix: remove charts-0.9.jar, unless something loads it by a name that is only known at run time</system-out>
    </testcase>
    <testcase classname="cpscan.missing-class" name="colour and org.example:report [1a45c6432b331403]" file="docs/example/lib/report-2.1.jar" line="1">
      <system-out>info: colour is absent: report-2.1.jar can use 1 class of it
classes: colour.Ansi
why: It looks optional: no entry point is sure to reach it unguarded.
fix: nothing, unless you use the feature that needs colour</system-out>
    </testcase>
    <testcase classname="cpscan.gap" name="no-jdk">
      <skipped message="no JDK was read: a table of Java 17's packages stood in, so the JDK's own classes and members went unchecked; give --java-home to check them"/>
    </testcase>
  </testsuite>
</testsuites>
