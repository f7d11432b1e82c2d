#include "tests/support/environment.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    passlens::test::isolateEnvironment();
    const QCoreApplication application(argc, argv);
    return passlens::test::runAllTests(argc, argv);
}
