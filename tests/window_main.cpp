#include "tests/support/environment.h"

#include <QApplication>

int main(int argc, char** argv) {
    passlens::test::isolateEnvironment();
    const QApplication application(argc, argv);
    return passlens::test::runAllTests(argc, argv);
}
