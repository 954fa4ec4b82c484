// Outlines, indicator sizes, and a click that moves a slider.
#include "ui/window/control_style.h"

#include <QPainter>
#include <QStyleOption>
#include <QWidget>
#include <algorithm>

namespace pinnscope {

void ControlStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                                 QPainter* painter, const QWidget* widget) const {
  QProxyStyle::drawPrimitive(element, option, painter, widget);
  // Fusion's outlines are darker than the window, and so vanish on a dark one.
  const bool outlined = element == PE_IndicatorRadioButton || element == PE_IndicatorCheckBox ||
                        element == PE_FrameLineEdit;
  if (!outlined || option->palette.window().color().lightness() > 128 ||
      option->state.testFlag(State_HasFocus))
    return;
  QColor ink = option->palette.color(QPalette::Active, QPalette::Text);
  ink.setAlpha(element == PE_FrameLineEdit             ? 70
               : option->state.testFlag(State_Enabled) ? 190
                                                       : 130);
  const QRectF outline = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
  const double radius = element == PE_IndicatorRadioButton ? outline.height() / 2 : 2;
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(ink);
  painter->setBrush(Qt::NoBrush);
  painter->drawRoundedRect(outline, radius, radius);
  if (element == PE_IndicatorRadioButton && option->state.testFlag(State_On)) {
    painter->setBrush(option->palette.color(QPalette::Active, QPalette::Text));
    painter->drawEllipse(outline.center(), radius / 2, radius / 2);
  }
  painter->restore();
}

// A flat bar with no knob, so that only the step size looks like a slider.
void ControlStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                      QPainter* painter, const QWidget* widget) const {
  const auto* slider = qstyleoption_cast<const QStyleOptionSlider*>(option);
  if (control != CC_Slider || slider == nullptr)
    return QProxyStyle::drawComplexControl(control, option, painter, widget);
  const int inset = pixelMetric(PM_SliderLength, option, widget) / 2;
  const QRect bar = option->rect.adjusted(inset, 3, -inset, -3);
  const int filled = sliderPositionFromValue(slider->minimum, slider->maximum,
                                             slider->sliderPosition, bar.width());
  QColor ink = option->palette.text().color();
  if (option->state.testFlag(State_HasFocus))
    painter->fillRect(bar.adjusted(0, bar.height(), 0, 2), option->palette.highlight());
  ink.setAlpha(25);
  painter->fillRect(bar, ink);
  ink.setAlpha(option->state.testFlag(State_MouseOver) ? 90 : 55);
  painter->fillRect(bar.left(), bar.top(), filled, bar.height(), ink);
}

int ControlStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                              const QWidget* widget) const {
  const int usual = QProxyStyle::pixelMetric(metric, option, widget);
  const bool indicator = metric == PM_IndicatorWidth || metric == PM_IndicatorHeight ||
                         metric == PM_ExclusiveIndicatorWidth ||
                         metric == PM_ExclusiveIndicatorHeight;
  return indicator && widget != nullptr ? std::max(usual, widget->fontMetrics().ascent() + 1)
                                        : usual;
}

int ControlStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                            QStyleHintReturn* result) const {
  if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
  return QProxyStyle::styleHint(hint, option, widget, result);
}

}  // namespace pinnscope
