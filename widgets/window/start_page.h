// What the window shows before anything is open: how to begin, examples, and recent files.
#pragma once

#include <QWidget>

class QVBoxLayout;

namespace passlens {
struct KnownFault;
struct Request;
} // namespace passlens

namespace passlens::ui {

class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage();

Q_SIGNALS:
    void browseRequested();
    void commandRequested();
    void knownFaultsRequested();
    void fileChosen(const QString& path);
    void exampleChosen(const QString& name);

private:
    QVBoxLayout* makeExamples();
    QVBoxLayout* makeOpeners();
};

/// Copies the bundled examples to where a compiler can read them, and returns the path of one.
QString unpackExample(const QString& name);
/// The same for a known fault's shader. Returns `defaults` with what opens it.
Request unpackKnownFault(const KnownFault& fault, Request defaults);

} // namespace passlens::ui
