// The built-in lessons, played with no window.
#include "core/lab/lessons/lesson_check.h"

#include <set>

#include "core/lab/lab_files.h"
#include "tests/support.h"

using namespace pinnscope;

class LessonCheckTest : public QObject {
  Q_OBJECT

 private slots:
  // The models are so small that more threads would mostly wait for each other.
  void initTestCase() { set_thread_count(1); }

  void every_statement_about_a_run_holds_on_several_seeds_data() {
    QTest::addColumn<std::size_t>("place");
    const std::vector<Lesson> lessons = built_in_lessons();
    QCOMPARE(lessons.at(7).name, "8-momentum");
    for (std::size_t place = 0; place < lessons.size(); ++place)
      QTest::newRow(lessons[place].name.c_str()) << place;
  }
  void every_statement_about_a_run_holds_on_several_seeds() {
    QFETCH(const std::size_t, place);
    const Lesson lesson = built_in_lessons()[place];
    QVERIFY(lesson.steps.back().solution);
    std::set<std::size_t> checked_steps;
    std::string untrue;
    check_lesson(lesson, 3, [&](const CheckedStatement& statement) {
      checked_steps.insert(statement.step);
      if (!statement.holds)
        untrue += fmt::format("step {}, seed {}: {}\n", statement.step + 1, statement.seed,
                              statement.text);
    });
    QVERIFY2(untrue.empty(), untrue.c_str());
    QCOMPARE(checked_steps.size(), lesson.steps.size());
  }
};

QTEST_GUILESS_MAIN(LessonCheckTest)
#include "lesson_check_test.moc"
